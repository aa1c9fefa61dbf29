"""Training from end to end. Each function here is one microtool, and `chain` joins them."""
