"""One reader per format. Each takes the records that it knows, and then gives its traces."""
