"""Keeping a stored suite in order: linting, changing and summing it up."""
