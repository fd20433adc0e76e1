"""The two pages for a browser."""
