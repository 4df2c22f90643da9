"""Reading traces: one reader per format, all giving one Trace, and the failures in it."""
