"""What ocrtriage does, by joining the packages below."""
