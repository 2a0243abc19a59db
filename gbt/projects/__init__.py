"""Work that outlives a tab: the project file, and what the command line does with tables."""
