"""Send a run's scores to the traces that it was read from."""
