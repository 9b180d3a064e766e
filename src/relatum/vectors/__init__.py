"""Word and context vectors."""
