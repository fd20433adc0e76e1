"""One sitting of review: its sample, its pictures and its answers."""
