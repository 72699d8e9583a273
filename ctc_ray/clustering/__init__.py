"""From an index and a configuration to named clusters. Nothing here knows about search."""
