"""The library calls that stand in for pdf-inspector's."""
