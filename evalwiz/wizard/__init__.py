"""The interviews. Questions are data, and `terminal.py` alone puts them with questionary."""
