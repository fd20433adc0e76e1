"""Words to lines, blocks, tables and reading order. It orders and groups words, and changes none."""
