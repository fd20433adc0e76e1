"""From a PDF page to the picture that an engine reads best."""
