"""Score a batch into a run folder, and open that folder again."""
