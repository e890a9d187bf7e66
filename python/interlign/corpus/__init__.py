"""Collections as numbered words, in memory or in shards."""
