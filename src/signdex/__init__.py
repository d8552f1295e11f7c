"""Look up a sign by signing it."""
