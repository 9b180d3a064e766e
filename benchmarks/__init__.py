"""Relatum timed beside stated baselines: `python -m benchmarks NAME`."""
