"""Sizes past which input is refused. docs/files.md states each of them."""

STRING_LETTERS = 48
VOCABULARY_WORDS = 1_000_000
VOCABULARY_ALPHABET = 1_000
TRIALS = 5_000_000
PRIME_CYCLES = 10_000
GRID_POINTS = 10_000
TABLE_BYTES = 500_000_000
YAML_BYTES = 1_000_000
YAML_DEPTH = 20
YAML_VALUES = 100_000  # counted with aliases expanded
