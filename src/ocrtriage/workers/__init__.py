"""Jobs in, outcomes out: in supervised processes, here or behind a broker."""
