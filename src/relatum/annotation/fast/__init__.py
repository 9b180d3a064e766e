"""spaCy's English pipelines, run several times faster on their own weights."""
