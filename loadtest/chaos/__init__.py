"""A seeded sale during which things break, and the check that every promise held."""
