"""The page over HTTP: routes, access, limits and transport. What it does is in `signdex.app`."""
