"""The bundled models."""

GENERAL = "general"
SPECIES = {
    "arabidopsis": "Arabidopsis thaliana",
    "fly": "Drosophila melanogaster",
    "worm": "Caenorhabditis elegans",
    "human": "Homo sapiens",
    "mouse": "Mus musculus",
    GENERAL: "Any eukaryote, without adapting",
}
