"""Opening, rendering and extracting PDFs."""
