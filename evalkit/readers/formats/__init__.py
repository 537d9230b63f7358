"""One module for each format of conversations. `records` and `layouts` tell them apart."""
