"""Fit the weights of the two graph searches."""
