"""What the commands do between parsing their arguments and printing."""
