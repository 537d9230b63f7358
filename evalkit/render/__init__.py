"""A run as HTML, CSV, JUnit and Markdown."""
