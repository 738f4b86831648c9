"""Tie rules, which turn counts of codes into weights of patterns."""
