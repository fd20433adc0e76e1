"""Kinds of file, one module each, listed in `registry`. Each has `look_inside(file, context) -> Inside`."""
