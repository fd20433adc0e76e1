"""Decode images straight to a small grey picture, many times faster than PDFium draws them."""
