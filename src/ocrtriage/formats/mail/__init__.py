"""Mail: single messages, and the stores that hold many."""
