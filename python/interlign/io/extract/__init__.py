"""The text of one document, from its markup or its binary format."""
