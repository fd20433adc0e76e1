"""OCR: which pages go to which engine, the engines, checks of their output, and searchable copies."""
