"""The reference data, where present, are the files that the tests and the shipped fits were made with."""

import hashlib

import pandas as pd


def test_every_reference_file_has_its_listed_checksum(root, reference):
    listing = pd.read_csv(root / "tests/reference_data.csv").set_index("path")["sha256"]
    actual = {path: hashlib.sha256((reference / path).read_bytes()).hexdigest() for path in listing.index}
    assert actual == listing.to_dict()
