"""A scan lists its sources into the catalog, then reads what is new, changed or out of date."""
