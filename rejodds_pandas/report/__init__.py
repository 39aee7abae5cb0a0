"""Results turned into files and sentences."""
