name: pasif_micro
owner: pasif
description: Predict protein-coding genes and their alternatively spliced isoforms from DNA alone
long_description: |
  Small tools that find genes and their isoforms, each with a probability, and that train a model
  for any species from an annotation or from EST alignments.
categories:
  - Genome annotation
  - Sequence Analysis
type: unrestricted
exclude:
  - tool_conf.xml
  - workflows
