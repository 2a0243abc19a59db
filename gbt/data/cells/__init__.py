"""From cells of text to numbers, dates and labels, with Arrow kernels on distinct values."""
