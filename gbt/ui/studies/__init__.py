"""How a study is run, and the studies of the Tuning page."""
