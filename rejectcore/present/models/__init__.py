"""A comparison of models in words, tables and charts, for each task."""
