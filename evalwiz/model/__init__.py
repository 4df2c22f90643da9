"""What evalwiz works on, as plain values. Nothing here reads or writes a file."""
