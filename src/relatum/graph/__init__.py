"""From documents to a graph in one SQLite file, and what users do with it."""
