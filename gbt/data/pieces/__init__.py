"""A second table of any length, read a piece at a time, with the values it has when read whole.

Reading is full of guesses that look at a whole file. So a first pass picks out the few rows that
those guesses turn on, its witnesses, and each piece is then read in their company.
"""
