"""Putting recognised words into a PDF. It all happens in memory, so nothing is decrypted to disk."""
