"""What keeps pages running: caches, jobs, the server and each visitor's state."""
