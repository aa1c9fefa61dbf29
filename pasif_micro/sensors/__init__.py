"""The first tier: sequence in, scores by position out."""
