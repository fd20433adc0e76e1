"""A garbled font still draws each code the same way. Learn its map once, and its text is exact everywhere."""
