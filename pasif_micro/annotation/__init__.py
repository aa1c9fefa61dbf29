"""Gene models beside a genome: whether they belong to it, and their reading frames."""
