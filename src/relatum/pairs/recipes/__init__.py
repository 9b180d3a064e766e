"""The pair models, a file each."""
