"""The second tier: features of whole structures, and the perceptron that ranks them."""
