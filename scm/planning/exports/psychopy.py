"""A PsychoPy Builder experiment, with one conditions file per list."""

from scm.io.results import Content
from scm.planning.exports.escaping import encode_text_columns
from scm.planning.exports.session import Session


def build_files(session: Session) -> dict[str, Content]:
    """Return the experiment and its conditions files, keyed by file name."""
    text_columns = list(session.lists[1].select_dtypes(exclude="number"))
    conditions = {f"list_{number}.csv": encode_text_columns(trials) for number, trials in session.lists.items()}
    return {"experiment.psyexp": session.render_template("psychopy.psyexp", text_columns=text_columns), **conditions}
