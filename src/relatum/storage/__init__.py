"""Files: the cache, downloads, tables and the saved-model format."""
