"""L3: check a page's pictures and doubtful fonts by their pixels."""
