"""From the bytes of each kind of file to named columns of cells, within the limits."""
