"""Studies of the finished product on series that no fit has seen."""
