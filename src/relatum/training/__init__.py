"""What the grains share in training: recipes, Lightning plumbing, labels, calibration and scores."""
