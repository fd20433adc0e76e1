"""An image file as a PDF with one picture a page, so that all that serves scans serves images."""
