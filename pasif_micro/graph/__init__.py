"""The splice graph: its sites, edges and terms, exact decoding, and the search for genes."""
