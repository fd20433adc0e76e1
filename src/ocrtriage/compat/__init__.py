"""`detect-pdf` and `pdf2md`, which keep to pdf-inspector's flags, keys and exit codes."""
