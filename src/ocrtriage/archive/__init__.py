"""What is done with a whole archive and its catalog."""
