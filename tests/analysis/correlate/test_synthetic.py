"""The shipped synthetic example against the code that generates it."""

from scm.analysis.correlate.synthetic import generate_example
from scm.io.csv_text import format_csv


def test_example_file_is_current(root):
    assert (root / "stimuli/synthetic_same_different.csv").read_bytes() == format_csv(generate_example())
