"""What a change touched: files, and the functions in them."""
