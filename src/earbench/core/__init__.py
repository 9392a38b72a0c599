"""What every other package shares: units, sounds, trials, settings and errors."""
