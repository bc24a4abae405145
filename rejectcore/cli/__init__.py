"""Arguments and printing. Nothing here computes."""
