"""The test-guarded refactor loop."""
