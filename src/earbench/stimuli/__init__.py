"""The sounds that an experiment file can name."""
