"""Compare runs, judge pairs and run experiments."""
