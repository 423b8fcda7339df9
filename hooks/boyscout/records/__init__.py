"""What boyscout keeps between runs: the journal, the findings and the cache."""
