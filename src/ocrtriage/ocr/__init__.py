"""Routes, engines, the check of their output, and searchable copies."""
