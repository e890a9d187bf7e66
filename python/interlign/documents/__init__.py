"""Which documents of two collections correspond."""
