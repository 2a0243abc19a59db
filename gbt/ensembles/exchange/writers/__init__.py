"""A TreeModel in the formats that other programs read."""
