"""Which Δ comes next."""
