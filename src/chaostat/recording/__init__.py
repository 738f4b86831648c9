"""A checked recording: its values, clock, gaps and rounding grid."""
