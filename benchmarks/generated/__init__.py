"""Pages whose truth is known: sound ones, and the same spoiled in known ways. See make_pages.py."""
