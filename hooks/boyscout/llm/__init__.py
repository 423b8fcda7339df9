"""Asks a model within a budget, on an OpenAI-compatible endpoint or through a coding agent's command line."""
