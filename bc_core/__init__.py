"""What a student need not read: speed, checks and files. It wraps the model from outside."""
