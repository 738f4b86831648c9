"""Windows, their codes, and the counts of the codes."""
