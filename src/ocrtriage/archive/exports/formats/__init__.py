"""The writers, each of which returns how many records it wrote. `export.FORMATS` lists them."""
