"""Speed, as a ratio to a peer or a stated baseline timed in the same run."""
