"""What the page does, with no HTTP."""
