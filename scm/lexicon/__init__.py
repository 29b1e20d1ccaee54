"""Words and their frequencies."""
