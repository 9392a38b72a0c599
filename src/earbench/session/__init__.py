"""The trial loop, and what it needs before a sound may play."""
