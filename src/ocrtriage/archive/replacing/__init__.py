"""`replace` and `restore`: the only code that changes a file in the archive."""
