"""Fits every weight and constant in `signdex.data`. The only package that needs PyTorch.

The encoder: `encoder`, from `recipe`, `corpus`, `augment` and `objective`.
The boundary model: `boundaries`, from `splicing` and `hurrying`.
One dictionary's own encoder and boundary model: `own_models`, with `own_boundaries`.
The constants (`python -m signdex.training`): `dtw`, `forearm`, `spotting`, `calibration` and
`validation`.
What all of these and the benchmarks read: `wlasl`, `datasets` and `trials`.
"""
