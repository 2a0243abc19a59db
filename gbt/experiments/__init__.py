"""What the pages compute: settings and data in, plain results out."""
