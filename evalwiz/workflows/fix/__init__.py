"""`lint --fix`: mending joined lines, and what a git merge has left."""
