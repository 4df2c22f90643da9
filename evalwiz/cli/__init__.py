"""The command line. A command parses, asks, calls one workflow, and renders."""
