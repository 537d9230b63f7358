"""What a run adds up to: totals, corrected rates, groups and gates."""
