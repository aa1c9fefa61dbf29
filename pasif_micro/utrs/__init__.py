"""Untranslated regions, decoded beside a CDS that is already settled."""
