"""Matrix → models."""
