"""The page of `relatum serve`."""
