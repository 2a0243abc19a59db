"""What exists only for speed: memory laid out once, whole-number sums, threads, tight loops."""
