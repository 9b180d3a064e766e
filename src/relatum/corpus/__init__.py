"""Text in, annotated Parquet shards out."""
