"""The review page and the report. They are given what they show, and know no catalog."""
