"""Scoring text against a line's frames: a claimed text, or one network's reading by another's."""
