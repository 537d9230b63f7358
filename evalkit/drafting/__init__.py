"""A rubric from what a team already has: a scorecard or a policy."""
