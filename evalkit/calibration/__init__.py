"""Score maps, confidence maps and review thresholds, fitted to human labels."""
