"""The catalog, written out for other programs."""
