"""The records that every package shares."""
