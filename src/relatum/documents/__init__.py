"""Files in, `Document`s out."""
