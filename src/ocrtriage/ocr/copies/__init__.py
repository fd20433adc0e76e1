"""Searchable copies. OCRmyPDF sets words that were already recognised; it recognises nothing itself."""
