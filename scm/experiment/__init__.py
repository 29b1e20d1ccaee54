"""From an experiment file to trials, latencies and priming effects."""
