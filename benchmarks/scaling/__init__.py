"""The parts of scale.py. Each takes the options and an empty folder, and yields lines to print."""
