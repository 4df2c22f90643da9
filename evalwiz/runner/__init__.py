"""Running the real agent on the cases."""
