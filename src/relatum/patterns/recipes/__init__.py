"""The pattern models."""
