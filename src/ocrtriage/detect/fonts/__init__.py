"""L1: what a font's codes extract as, and whether that looks like language."""
