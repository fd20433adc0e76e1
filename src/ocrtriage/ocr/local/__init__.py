"""How a page is read on this machine: its language, a first pass, then the lines that are left."""
