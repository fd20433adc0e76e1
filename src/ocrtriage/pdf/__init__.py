"""Open and repair PDFs, read their objects with qpdf, and render and extract their pages with PDFium."""
