"""Markdown for a page: from its tree, or from the HTML of a page that is text already."""
