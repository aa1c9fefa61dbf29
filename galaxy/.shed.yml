name: pasif_micro
owner: pasif
description: Predict protein-coding genes and their alternatively spliced isoforms
long_description: |
  Small tools that find genes and their isoforms, each with a probability, in any eukaryote, from
  the DNA and any RNA-seq or proteins. Others train a model from an annotation or from EST alignments.
categories:
  - Genome annotation
  - Sequence Analysis
type: unrestricted
exclude:
  - tool_conf.xml
  - workflows
