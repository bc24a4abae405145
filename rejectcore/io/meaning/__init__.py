"""What the columns of a table mean, and the checks on that reading."""
