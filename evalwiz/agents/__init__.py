"""Starting an agent, and reading what it did."""
