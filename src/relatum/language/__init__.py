"""Pretrained transformers: loading them, and reading a text with two marked spans."""
