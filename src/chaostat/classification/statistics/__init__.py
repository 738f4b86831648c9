"""The statistics behind a verdict, grouped by what they measure."""
