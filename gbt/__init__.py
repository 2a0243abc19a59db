"""Gradient boosting that you can watch."""
