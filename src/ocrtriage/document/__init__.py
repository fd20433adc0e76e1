"""One file through the pipeline: open, classify, recognise, assemble. It knows no catalog."""
