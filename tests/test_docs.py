"""The manual's examples run, and its reference tables agree with the code."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import scm
from scm import limits
from scm.analysis.fit.fitting import FitSpec
from scm.analysis.match import SCHEMES
from scm.experiment.spec import ExperimentSpec
from scm.lexicon.vocabulary import VocabularySpec
from scm.models.spatial.parameters import Parameters
from scm.models.spatial.presets import PRESETS
from scm.stimuli import primes
from scm.stimuli.criteria import SelectionSpec


@pytest.fixture
def read_page(root):
    return lambda name: (root / name).read_text(encoding="utf-8")


def find_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_commands(cli, text):
    for line in "".join(find_blocks(text, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "python":
            subprocess.run([sys.executable, *arguments], check=True)
            corpus = Path("sotu.txt")
            corpus.write_bytes(corpus.read_bytes()[-500_000:].partition(b"\n")[2])  # to be quick
        else:
            cli(*arguments)


def test_readme_examples_run(cli, write, read_page):
    run_commands(cli, read_page("README.md"))
    assert len(pd.read_csv("results/correlate/correlations.csv")) == 1
    cli("simulate", write("my-study/short.yaml", find_blocks(read_page("README.md"), "yaml")[0]))
    assert pd.read_csv("results/short/priming.csv")["ci_low"].item() > 0


def test_tutorial_runs_and_its_claims_hold(cli, write, read_page):
    text = read_page("docs/tutorial.md")
    for name, content in re.findall(r"as `(\w+\.\w+)`.*?```\w+\n(.*?)```", text, re.DOTALL):
        write(name, content)
    run_commands(cli, text)
    assert [name for name in re.findall("`(results/.*?)`", text) if not Path(name).is_file()] == []

    effects = pd.read_csv("results/soas/sweep.csv").pivot_table("effect", ["model", "soa"], "condition")
    advantage = effects["transposed"] - effects["substituted"]
    assert advantage["scm"].is_monotonic_increasing
    assert advantage["sigma_zero"].abs().max() < 3
    first = pd.read_csv("results/swap/priming.csv").pivot_table("effect", "frequency_band", "condition")
    assert (first["transposed"] > 2 * first["substituted"]).all()


def test_experiment_examples_run(cli, write, read_page):
    pd.DataFrame({"Item": ["judge"], "Related": "jugde", "Unrelated": "olwop"}).to_excel("list.xlsx", index=False)
    examples = find_blocks(read_page("docs/experiments.md") + read_page("docs/vocabularies.md"), "yaml")
    trials = [scm.simulate(write("example.yaml", example)).trials for example in examples]
    assert [len(table) for table in trials] == [2, 4, 160, 3]
    assert trials[3]["response"].tolist() == ["yes", "no", "yes"]


def test_explore_examples_run(cli, write, read_page):
    text = read_page("docs/explore.md")
    write("pairs.csv", "prime,target\njugde,judge\n")
    cli("init")
    run_commands(cli, text)
    cli("sweep", write("sweep.yaml", *find_blocks(text, "yaml")))
    assert Path("results/sweep/sweep.png").is_file()


def test_scm_rt_example_runs(write, read_page):
    simulation = scm.simulate(write("example.yaml", *find_blocks(read_page("docs/scm-rt.md"), "yaml")))
    assert len(simulation.responses) == 60 * 3 * 40


@pytest.mark.parametrize(
    ("label", "selection"),
    [
        ("English word times", "dataset == 'elp_items' and lexicality == 'word' and measure == 'rt'"),
        ("English nonword times", "dataset == 'elp_items' and lexicality == 'nonword' and measure == 'rt'"),
        ("French word times", "dataset == 'flp_items' and lexicality == 'word' and measure == 'rt'"),
        ("French nonword times", "dataset == 'flp_items' and lexicality == 'nonword' and measure == 'rt'"),
        ("61 masked priming effects", "dataset == 'table4'"),
        ("45 priming effects", "dataset == 'corpus' and lexicality == 'word'"),
        ("28 prime types", "dataset == 'form-priming'"),
    ],
)
def test_readme_headlines_equal_the_stored_scores(root, read_page, label, selection):
    (best,) = pd.read_csv(root / "results/comparison/best_rivals.csv").query(selection).itertuples()
    scores = pd.read_csv(root / "results/comparison/scores.csv").query(selection).set_index("model")[best.statistic]
    is_error = best.statistic.endswith("rmse")
    rivals = scores.drop("scm_rt")
    assert scores[best.rival] == (rivals.min() if is_error else rivals.max())

    score, rival_score = (f"{scores[model]:.{1 if is_error else 3}f}".lstrip("0") for model in ("scm_rt", best.rival))
    is_rival_better = (best.rival_score < best.score) == is_error
    verdict = "not significant" if best.p >= 0.05 else "rival better" if is_rival_better else "`scm_rt` better"
    (row,) = (line for line in read_page("README.md").splitlines() if line.startswith(f"| {label}"))
    assert row.endswith(f"| {best.exposure} | {score} | `{best.rival}` | {rival_score} | {verdict} |")


@pytest.mark.slow
def test_stored_table4_scores_are_current(root):
    stored = pd.read_csv(root / "results/comparison/scores.csv").query("dataset == 'table4' and model == 'scm_rt'")
    scores = scm.compare("table4", model="scm_rt").scores
    assert scores[["r", "rmse"]].to_numpy() == pytest.approx(stored[["r", "rmse"]].to_numpy(), abs=0.002)


def test_python_example_runs(cli, read_page):
    exec("\n".join(find_blocks(read_page("docs/python.md"), "python")), {})
    assert len(pd.read_csv("results/from-python/trials.csv")) == 12


def test_own_models_examples_run(cli, write, read_page):
    text = read_page("docs/own-models.md")
    blocks = find_blocks(text, "python")
    exec("\n".join(blocks), {})
    write("my_models.py", blocks[0].partition("comparison =")[0])
    run_commands(cli, text)
    assert set(pd.read_csv("results/compare-form-priming/scores.csv")["model"]) == {"predict_latency", "ltrs"}


def format_parameter_rows():
    for name, schema in Parameters.model_json_schema()["properties"].items():
        lowest = f"over {schema['exclusiveMinimum']}, up" if "exclusiveMinimum" in schema else schema.get("minimum")
        bounds = "true, false" if schema["type"] == "boolean" else f"{lowest} to {schema['maximum']:,}"
        yield f"| `{name}` | {str(schema['default']).lower()} | {bounds} | {schema['description']} |\n"


def test_the_table_of_parameters_is_current(read_page):
    table = "".join(format_parameter_rows())
    assert read_page("docs/model.md").endswith(f"---|\n{table}"), f"End docs/model.md with:\n{table}"


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("experiments", [*ExperimentSpec.model_fields, *SelectionSpec.model_fields, *primes._RULES]),
        ("vocabularies", VocabularySpec.model_fields),
        ("fit", FitSpec.model_fields),
        ("match", SCHEMES),
        ("model", PRESETS),
    ],
)
def test_every_key_is_documented(read_page, name, keys):
    assert [key for key in keys if f"`{key}`" not in read_page(f"docs/{name}.md")] == []


def test_the_limits_are_those_stated(read_page):
    stated = re.findall(r"\| ([\d,]+) \|", read_page("docs/files.md"))
    assert stated == [f"{value:,}" for name, value in vars(limits).items() if name.isupper()]


def test_the_citation_and_changelog_have_this_version(read_page):
    assert f"\nversion: {scm.__version__}\n" in read_page("CITATION.cff")
    assert f"## {scm.__version__}\n" in read_page("CHANGELOG.md")


def test_links_resolve(root):
    for path in [root / "README.md", *root.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
            linked = path.parent / (file or path.name)
            assert linked.exists(), (path.name, file)
            if anchor:
                headings = re.findall("^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
