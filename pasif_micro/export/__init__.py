"""From predicted and given genes to the files that an annotator hands on."""
