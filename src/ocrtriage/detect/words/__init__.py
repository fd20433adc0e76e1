"""The word test: which of a page's words nothing vouches for."""
