"""A simulated helpdesk shift that tests an agent live."""
