"""Folders of searchable copies."""
