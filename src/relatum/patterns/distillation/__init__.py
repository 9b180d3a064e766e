"""`gac_distilled`: a GAC taught by transformers, which it does not need afterwards."""
