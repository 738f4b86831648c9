"""When and how a series returns to its earlier states."""
