"""What other sequences say about a genome."""
