"""Results turned into figures."""
