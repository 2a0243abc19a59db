"""Several models tuned on the same folds and scored once on rows that tuning never saw."""
