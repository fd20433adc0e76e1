"""The two pages for a browser: the report and the review page."""
