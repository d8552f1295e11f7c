"""Fits the built-in ASL dictionary to WLASL: `python -m signdex.builtin WLASL_FOLDER`."""
