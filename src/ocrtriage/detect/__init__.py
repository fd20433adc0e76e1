"""One PDF in, verdicts out. Knows no catalog, network or terminal."""
