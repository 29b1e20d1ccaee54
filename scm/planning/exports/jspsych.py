"""A jsPsych page that contains every list."""

from scm.io.results import Content
from scm.planning.exports.session import Session


def build_files(session: Session) -> dict[str, Content]:
    """Return the page, keyed by its file name."""
    lists = {number: trials.to_dict("records") for number, trials in session.lists.items()}
    return {"index.html": session.render_template("jspsych.html", lists=lists)}
