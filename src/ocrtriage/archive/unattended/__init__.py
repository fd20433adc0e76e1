"""`run`: scan, read, index and write, with nobody watching."""
