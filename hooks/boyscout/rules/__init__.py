"""The checks that read code, each written once for every language."""
