"""The species that have a bundled model."""

SPECIES = {
    "arabidopsis": "Arabidopsis thaliana",
    "fly": "Drosophila melanogaster",
    "worm": "Caenorhabditis elegans",
    "human": "Homo sapiens",
}
