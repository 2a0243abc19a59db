"""A comparison's tables and charts, for the page and for the report alike."""
