"""Data sets: generated, drawn or read from a file."""
