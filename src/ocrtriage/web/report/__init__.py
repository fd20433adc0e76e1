"""The report that `status --html` writes."""
