"""Intervals, paired tests and agreement, as pure functions on arrays."""
