"""Models that users write: their base class, how they are found, and how they are run."""
