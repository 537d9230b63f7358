"""`score --batch`: passes over the input, with a provider's batch between each two."""
