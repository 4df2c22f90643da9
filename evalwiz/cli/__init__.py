"""The command line. A command parses, calls one workflow, and renders.

Each imports what it needs when it runs, so `--help` and the first question come at once.
"""
