"""Format N is `000N_*.sql`, then `format_N.py` where SQL cannot do it all. A released one never changes."""
