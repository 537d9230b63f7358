"""The dimensions that the local judge knows without examples, and how they are fitted."""
