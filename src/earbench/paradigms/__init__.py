"""Tasks, each a table of interval patterns and their right answers."""
