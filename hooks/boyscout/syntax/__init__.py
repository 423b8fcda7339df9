"""One cached parse of a text, and its functions and tokens."""
