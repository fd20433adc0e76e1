"""OCR a catalog's flagged pages: plan, read, copy."""
