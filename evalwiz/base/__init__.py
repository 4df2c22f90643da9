"""Text, JSON, problems and masking. Nothing here knows what a case is."""
