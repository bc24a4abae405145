"""One module a file format, each of which copies a file and adds its decisions."""
