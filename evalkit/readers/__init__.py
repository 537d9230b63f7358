"""Turn the files that users have into transcripts."""
