"""Turn an AI agent's failures into eval cases, and keep them fixed."""
