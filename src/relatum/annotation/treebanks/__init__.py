"""Formats that come annotated, a token a line."""
