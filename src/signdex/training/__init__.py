"""Fitting the encoder and the boundary model. The only package that needs PyTorch."""
