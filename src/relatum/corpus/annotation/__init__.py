"""Tags, lemmas and parses from a spaCy pipeline, several times faster than `nlp.pipe`."""
