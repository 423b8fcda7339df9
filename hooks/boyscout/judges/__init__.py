"""The judges, which share the protocol in `base`."""
