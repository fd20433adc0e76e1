"""L1: one pass over a page's content. Modules with a `.pxd` beside them are compiled."""
