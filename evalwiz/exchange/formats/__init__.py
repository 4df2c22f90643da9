"""One writer per format. Each turns cases into an Export, and touches no file."""
