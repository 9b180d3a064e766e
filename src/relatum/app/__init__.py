"""Hydra runs, W&B, reports and the command line."""
