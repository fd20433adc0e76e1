"""Scripts and languages, and Tesseract with its data for them. Light to import."""
