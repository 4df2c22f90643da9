"""Import and export: other people's files as records, and cases as other tools' files."""
