"""Experiments: agents or judges in several variants, on the same cases."""
