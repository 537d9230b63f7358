"""What `evalkit calibrate` found, as text and as a page."""
