"""The audit of one page. It shares no code with the detector that it measures."""
