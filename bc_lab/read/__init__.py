"""File → table."""
