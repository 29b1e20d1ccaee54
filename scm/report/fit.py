"""Terminal output and figure of `scm fit`."""

from pathlib import Path

from matplotlib.figure import Figure

from scm.analysis.fit.results import Fit
from scm.report.figures import GREY, render_plot
from scm.report.terminal import print_message, print_table

_TITLES = {"start": "Starting parameters", "fitted": "Fitted to all", "held_out": "Held out"}
_MAX_VECTOR_POINTS = 500  # more points than this are drawn smaller, and rasterized


def print_fit(fit: Fit, out: Path) -> None:
    """Print the fitted parameters and the scores of their predictions."""
    if len(fit.cleaning) > 1:
        print_table(fit.cleaning, "Cleaning")
    if "observed_low" in fit.effects:  # otherwise the file itself lists the effects
        print_table(fit.effects.drop(columns=["measure", "se"]), "People's priming (ms)")
    print_table(fit.estimates, "Parameters", dict.fromkeys(fit.estimates.columns, ".4g"))
    print_table(
        fit.scores,
        f"Predictions of {fit.predictions['observed'].count():,} observations",
        dict.fromkeys(["r", "r_accuracy", "rmse_accuracy", "slope"], ".3f")
        | dict.fromkeys(["rmse", "intercept", "form_priming_tau"], ".2f"),
    )
    if "held_out" in fit.predictions:
        print_message(f"held_out predicts each {fit.fold_key} from a fit to the other folds.")
    print_message(f"Results are in {out}")


@render_plot
def plot_fit(fit: Fit) -> Figure:
    """Plot observed against predicted values, with a panel for each set of predictions."""
    figure = Figure(figsize=(0.4 + 2.7 * len(fit.scores), 3.2))
    is_dense = len(fit.predictions) > _MAX_VECTOR_POINTS
    observed = fit.predictions["observed"]
    panels = figure.subplots(1, len(fit.scores), sharex=True, sharey=True)
    for axes, score in zip(panels, fit.scores.itertuples(), strict=True):
        axes.axline((observed.mean(), observed.mean()), slope=1, color=GREY, linewidth=0.8)
        axes.plot(
            fit.predictions[score.predictions],
            observed,
            "o",
            markersize=2 if is_dense else 4,
            alpha=0.7,
            rasterized=is_dense,
        )
        axes.set(
            xlabel=f"Predicted {fit.measure}", title=f"{_TITLES[score.predictions]}\nr = {score.r:.2f}, n = {score.n:,}"
        )
    figure.axes[0].set_ylabel(f"Observed {fit.measure}")
    return figure
