"""A case that is still being written: trying the agent on it, and what to offer for it."""
