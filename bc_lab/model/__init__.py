"""The saved model, and prediction. Imports nothing from train/."""
