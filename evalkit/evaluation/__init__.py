"""Ask judges, verify their quotes and merge their opinions."""
