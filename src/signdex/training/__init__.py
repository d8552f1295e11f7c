"""Fits every weight and constant in `signdex.data`. The only package that needs PyTorch.

The encoder: `encoder`, from `recipe`, `corpus`, `augment` and `objective`; and `own_encoder`.
The boundary model: `boundaries`, from `splicing` and `hurrying`.
The constants (`python -m signdex.training`): `dtw`, `forearm`, `spotting`, `calibration` and
`validation`.
What all of these and the benchmarks read: `wlasl`, `datasets` and `trials`.
"""
