"""The Markov sensors, which need no network."""
