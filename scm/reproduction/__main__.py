"""`python -m scm.reproduction` redraws the lists in stimuli/ from their recipes."""

from scm.datasets.table4 import BUNDLED_SEED
from scm.experiment.design import draw_list
from scm.experiment.starter import get_bundled_path
from scm.io.csv_text import format_csv

for recipe in get_bundled_path("stimuli").glob("*.yaml"):
    recipe.with_suffix(".csv").write_bytes(format_csv(draw_list(recipe, BUNDLED_SEED)))
