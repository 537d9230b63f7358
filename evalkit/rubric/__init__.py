"""What is checked and judged. A rubric is data and never runs code."""
