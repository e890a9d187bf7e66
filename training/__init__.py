"""Builds every shipped weight and the lexicon from nothing; docs/architecture.md says how."""
