"""Saving a model or a project, and taking up a project that has been opened."""
