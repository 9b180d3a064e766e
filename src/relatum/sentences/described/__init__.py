"""Relations that are described in words, and found with no training."""
