"""The Side by side tab: a column for each player of a match."""
