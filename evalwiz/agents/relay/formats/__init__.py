"""The three APIs that the relay speaks, each as an adapter. Nothing is translated between them."""
