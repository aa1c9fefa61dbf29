"""Write a given annotation out again, with new isoforms that look like its own."""
