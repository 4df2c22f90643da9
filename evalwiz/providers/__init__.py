"""What evalwiz knows of the models' APIs."""
