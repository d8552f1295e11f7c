"""Fitting the encoder. The only package that needs PyTorch."""
