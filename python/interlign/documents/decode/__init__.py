"""Decoding: from log odds to probabilities, a matching, and pairs of the documents."""
