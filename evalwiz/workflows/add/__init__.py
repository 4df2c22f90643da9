"""The one validator-and-appender. The interview, flags, stdin, traces and import all end here."""
