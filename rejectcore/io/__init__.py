"""Files: `formats` turns bytes into a table and back, and `meaning` says what its columns are."""
