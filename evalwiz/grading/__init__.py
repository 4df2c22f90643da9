"""Scoring outputs, and comparing the scores with the baseline. All of it is pure."""
