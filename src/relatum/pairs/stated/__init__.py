"""Is-a and part-of links that a sentence states, found with no training."""
