"""Model files as working objects, and the bundled ones."""
