"""One PDF in, verdicts out. Knows no catalog, network or terminal.

The stages are L1 (text), L2 (the area of pictures) and L3 (pixels). A compiled function that "returns 0" has
no result: its C form returns -1 to signal an exception.
"""
