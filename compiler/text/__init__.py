"""Normalization, key forms, verbalization, query expansion, G2P and hashing: the counterpart of
firmware/runtime/text.

Words and language rules come from `byname.languages` and the model's tables. Lengths and offsets in a key are in
UTF-16 code units.
"""
