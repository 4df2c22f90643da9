"""The project's files. Every write holds the lock, and leaves a file as it was or complete."""
