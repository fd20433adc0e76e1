"""Measuring what was missed. Nothing here may know how the detector works."""
