"""What `status --html` says. The layout is in `ocrtriage.review`."""
