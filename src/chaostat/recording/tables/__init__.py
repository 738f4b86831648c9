"""Columns of a file or a data frame: what each holds, and which tell the time."""
