"""Human data in the one form that models are evaluated on, from observations or from a study's record."""
