"""The Learn page: the course, its texts, and the three kinds of example beside them."""
