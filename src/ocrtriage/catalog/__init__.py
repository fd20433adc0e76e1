"""The SQLite catalog: one connection class, and its queries by topic."""
