"""Files inside files: one module a format, each of which lists parts and unpacks none by itself."""
