"""Small compiled building blocks, which know nothing of tables or models."""
