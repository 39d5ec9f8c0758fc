"""The views of the prior lab."""
