"""Relatum learns how things are related from plain text."""
