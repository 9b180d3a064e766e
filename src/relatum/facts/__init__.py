"""Parsed clauses in, `Fact`s out."""
