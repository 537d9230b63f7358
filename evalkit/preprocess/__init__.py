"""Segments, a summary, key events and retrieval, all without a model."""
