"""Evidence: each kind gives log odds for the candidate pairs, and they are added."""
