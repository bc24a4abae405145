"""The lessons' data, numbers and exercises."""
