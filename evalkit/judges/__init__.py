"""The judges: a language model, the local encoder, and the encoder fitted to labels."""
