"""Sort transcripts by what the customer wanted, and failures by what went wrong."""
