"""Suggestions for what the user has not said. Each fills in a field of the schema."""
