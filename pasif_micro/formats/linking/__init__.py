"""Which rows of a GFF3 or GTF file make one transcript, and which transcripts one gene.

The rows may come in any order, and the file may leave out or misspell the levels above them.
"""
