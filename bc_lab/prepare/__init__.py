"""Table → label, features, split and terms."""
