"""Each page's best text, and how it is searched."""
