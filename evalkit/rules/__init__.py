"""The checks that code decides."""
