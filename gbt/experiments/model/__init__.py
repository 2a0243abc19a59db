"""What the Model page computes: a booster on every column of a table, and its explanations."""
