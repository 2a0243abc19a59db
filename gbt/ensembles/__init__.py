"""What can be done with any fitted ensemble, whoever trained it."""
