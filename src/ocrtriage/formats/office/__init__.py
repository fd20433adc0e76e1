"""Documents, slides and sheets. Their text comes from Apache Tika."""
