"""Fitting thresholds to answers. Pure: the rules and the evidence are handed in."""
