"""How often look-up and spotting find the right sign."""
