"""Views of results: for a terminal, as JSON, and as files for CI."""
