"""Running chains, and the record of a run."""
