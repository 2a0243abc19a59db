"""Keeps a tab's work through reloads and restarts: on the server, and sealed in the browser."""
