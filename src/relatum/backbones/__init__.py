"""Pretrained transformers: the one runner, entailment, and reading a text with two marked spans."""
