"""A dictionary as a static website: the page, with `signdex.app` running in the visitor's browser.

`visit` and `bytecode` run there. The other modules run when the site is written.
"""
