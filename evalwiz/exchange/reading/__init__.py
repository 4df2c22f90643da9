"""Files of every format, read into one Table. Nothing here decides what a column means."""
