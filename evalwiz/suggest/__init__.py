"""Suggests a new case's category, tools, tags and id from the project's own. Pure and offline."""
