"""Runs a project's commands in a scratch copy, which cannot write through to the real tree."""
