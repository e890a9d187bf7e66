"""Results as files and as fragments of HTML."""
