"""One booster on two columns, its rivals and its challenges."""
