"""What an experiment file can ask to be fitted, with likelihoods and gradients."""
