"""A pre-commit hook that keeps a commit from leaving code worse than it found it."""
