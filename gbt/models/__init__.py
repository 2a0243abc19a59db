"""The models that can be compared, and how each is encoded, tuned and scored."""
