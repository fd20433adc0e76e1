"""Measuring how many skipped pages were missed."""
