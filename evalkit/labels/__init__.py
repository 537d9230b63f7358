"""People's labels: the type, tables of them, sampling and agreement."""
