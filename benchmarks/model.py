"""The models' speed against their baselines. Needs a quiet machine with two cores; `pip install pyddm` adds its row."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from inputs import generate_form_priming_trials, generate_neighbour_trials
from timing import SCM, print_markdown, time_call, time_process

import scm
from scm.experiment.design import load_design
from scm.lexicon.vocabulary import load_lexicon
from scm.models.spatial.equations import compute_masking_weights, compute_resting_activities
from scm.models.spatial.match import compute_spatial_matches
from scm.models.spatial.parameters import Parameters

LEXICON = load_lexicon("davis2010")
P = Parameters()
REST = compute_resting_activities(P.to_constants(), LEXICON.per_million)
MASKING = compute_masking_weights(P.to_constants(), LEXICON.lengths)
MATCH = compute_spatial_matches(["planet"] * len(LEXICON), LEXICON.words, P).value
INHIBITION = P.gamma_lw * np.minimum(LEXICON.lengths, 6) * (1 - MATCH) + P.gamma_len * (LEXICON.lengths != 6)
TRIAL_COUNT = 100_000


def update_every_node() -> None:
    """Run the baseline: 150 cycles of every word node in NumPy, with the matches given."""
    activity = REST.copy()
    letter = 0.0
    excitation = P.alpha_lw * MATCH**P.power
    for _ in range(150):
        positive = np.maximum(activity, 0)
        lateral = P.alpha_ww * positive - P.gamma_ww * (MASKING * positive).sum() / MASKING
        net = excitation * letter**P.power - INHIBITION + lateral
        shunt = np.where(net > 0, 1 - activity, activity - P.act_min)
        decay = np.where((activity < 0) | (letter * MATCH < P.decay_cutoff), P.decay_rate * activity, 0)
        activity = np.clip(activity + P.dt * (shunt * net - decay + P.freq_bias * REST), P.act_min, 1)
        letter += P.dt * (1 - letter) * 14 * P.alpha_fl


def build_command(directory, trials, vocabulary="davis2010", model="scm", jobs=1):
    """Write an experiment on `trials` to `directory`, and return the command that simulates it."""
    trials.to_csv(directory / "list.csv", index=False)
    (directory / "exp.yaml").write_text(f"stimuli: list.csv\nvocabulary: {vocabulary}\nmodel: {model}")
    return [*SCM, "simulate", directory / "exp.yaml", "--out", directory / "out", "--jobs", jobs]


def measure_throughput(directory):
    """Yield table rows for long and short runs of `scm simulate`."""

    def time_command(*arguments, repeats=2, **keys):
        return time_process(*build_command(directory, *arguments, **keys), repeats=repeats).seconds

    baseline = time_call(update_every_node, 30)
    yield "Baseline: every node in NumPy", f"{1 / baseline:.0f} trials/s", "1"
    lists = {
        "28 prime types": generate_form_priming_trials(TRIAL_COUNT),
        "words of any length": generate_neighbour_trials(TRIAL_COUNT, LEXICON.words),
    }
    time_command(lists["28 prime types"][:100], "english", "scm_rt")  # fills the cache
    for name, trials in lists.items():
        published = time_command(trials)
        yield (
            f"`simulate`, 100,000 trials, {name}",
            f"{TRIAL_COUNT / published:,.0f} trials/s",
            f"{baseline * TRIAL_COUNT / published:.0f} × the baseline",
        )
        english = time_command(trials, "english", repeats=1)
        yield "… with `english`", f"{TRIAL_COUNT / english:,.0f} trials/s", f"{published / english:.2f} × `davis2010`"
        extended = time_command(trials, "english", "scm_rt", repeats=1)
        yield (
            "… with `english` and `scm_rt`",
            f"{TRIAL_COUNT / extended:,.0f} trials/s",
            f"{english / extended:.2f} × `scm`",
        )
    two_cores = time_command(trials, jobs=2)
    yield (
        "… with `davis2010` on two cores",
        f"{TRIAL_COUNT / two_cores:,.0f} trials/s",
        f"{published / two_cores:.2f} × one core",
    )
    ia, default = (time_command(trials[:20_000], model=model, repeats=1) for model in ("ia", "scm"))
    yield "`simulate`, 20,000 trials, `model: ia`", f"{ia:.1f} s", f"{ia / default:.1f} × the time of `scm`"
    imports = time_process(sys.executable, "-c", "import pandas, numba", repeats=9).seconds
    for vocabulary, model in (("davis2010", "scm"), ("english", "scm"), ("english", "scm_rt")):
        seconds = time_command(lists["28 prime types"][:100], vocabulary, model, repeats=9)
        yield (
            f"`simulate`, 100 trials, `{vocabulary}`, `{model}`",
            f"{seconds:.2f} s",
            f"{seconds / imports:.2f} × importing pandas and Numba",
        )


def measure_first_run_and_interrupt(directory):
    """Yield table rows for a run with an empty cache, and for the delay after Ctrl-C."""
    command = list(map(str, build_command(directory, generate_form_priming_trials(100))))
    environment = os.environ | {"SCM_CACHE_DIR": str(directory / "cache")}
    cold, warm = (
        time_call(lambda: subprocess.run(command, env=environment, capture_output=True, check=True)) for _ in range(2)
    )
    yield "The first run after installing", f"{cold:.1f} s", f"{cold / warm:.0f} × a later one"
    command = list(map(str, build_command(directory, generate_form_priming_trials(TRIAL_COUNT), model="ia")))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job would pass on SIG_IGN
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        time.sleep(4)
        process.send_signal(signal.SIGINT)
        yield "Ctrl-C during `model: ia`", f"{time_call(process.wait):.2f} s", ""


def measure_sampling():
    """Yield the table row for sampled responses."""
    settings = {"stimuli": {"count": 200, "length": 6}, "model": "scm_rt", "participants": 5000}
    rate = 200 * 5000 / time_call(lambda: scm.simulate(settings, jobs=1), 2)
    ratio = ""
    if find_spec("pyddm"):
        import pyddm

        parameters = load_design(settings).model.parameters
        peer = pyddm.Model(
            drift=pyddm.DriftConstant(drift=2.0),
            bound=pyddm.BoundConstant(B=parameters.caution),
            overlay=pyddm.OverlayNonDecision(nondectime=0.3),
            T_dur=3.0,
        )
        ratio = (
            f"{rate * time_call(lambda: peer.simulated_solution(size=500)) / 500:,.0f} × PyDDM's `simulated_solution`"
        )
    yield "`scm.simulate`, 1,000,000 sampled responses", f"{rate:,.0f} responses/s", ratio


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        parts = measure_throughput(Path(scratch)), measure_first_run_and_interrupt(Path(scratch)), measure_sampling()
        print_markdown(("Task", "Measured", "Ratio"), (row for part in parts for row in part))
