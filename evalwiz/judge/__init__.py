"""Grading rubrics with a model, through any OpenAI-compatible endpoint."""
