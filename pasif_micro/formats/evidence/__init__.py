"""Files of RNA-seq and protein evidence. `reading` tells them apart, and each fills a `Tally`."""
