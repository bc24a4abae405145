"""The results that both front ends show, in numbers and in words."""
