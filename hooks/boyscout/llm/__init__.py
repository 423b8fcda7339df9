"""Asks a model on any OpenAI-compatible endpoint, within a budget."""
