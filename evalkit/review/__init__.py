"""The local page where reviewers label."""
