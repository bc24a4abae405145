"""Widgets and state. Nothing here computes."""
