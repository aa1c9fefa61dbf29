"""Train the Markov sensors."""
