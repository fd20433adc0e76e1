"""Fitting thresholds to reviewers' answers."""
