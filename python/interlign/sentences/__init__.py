"""Sentence alignment within paired documents; docs/sentences.md describes the method."""
