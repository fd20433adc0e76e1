"""Kinds of file, one module each. A container lists its parts, and unpacks none by itself."""
