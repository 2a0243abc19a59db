"""The Model page: its data, its fits, and what its player is sent and may ask."""
