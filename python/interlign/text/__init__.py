"""Words, terms and sounds of a language, and the dictionary between two of them."""
