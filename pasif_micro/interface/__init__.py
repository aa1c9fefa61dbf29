"""How a microtool is declared, and the command line that follows from a declaration."""
