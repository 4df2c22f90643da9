"""From the failures in traces to cases: candidates, and the queue that they wait in."""
