"""Finding timed signs in continuous signing. Importing this package loads none of its methods."""
