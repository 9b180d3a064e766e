"""Plots and tables of runs, for the HTML report and for W&B."""
