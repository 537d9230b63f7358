"""Spans become steps, which are woven into one conversation for each session."""
