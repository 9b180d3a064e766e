"""`Document`s in, shards of annotated sentences out, each sentence with its source."""
