"""How often look-up finds the right sign."""
