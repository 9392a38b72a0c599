"""What is kept on disk: logs, and the tables that users bring and take away."""
