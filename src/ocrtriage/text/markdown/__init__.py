"""Markdown for a PDF's pages. LiteParse finds the layout, and the detector says what to trust."""
