"""What is fitted to labels: calibrations, trained judges and the built-in weights."""
