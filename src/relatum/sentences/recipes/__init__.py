"""The sentence models, a file each."""
