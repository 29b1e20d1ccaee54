"""An OpenSesame script, with one loop per list."""

from scm.io.results import Content
from scm.planning.exports.escaping import encode_cell, encode_text_columns
from scm.planning.exports.session import Session


def build_files(session: Session) -> dict[str, Content]:
    """Return the script, keyed by its file name."""
    script = session.render_template(
        "opensesame.osexp",
        lists={number: encode_text_columns(trials).to_dict("records") for number, trials in session.lists.items()},
        columns=list(session.lists[1]),
        encode_cell=encode_cell,
    )
    return {"experiment.osexp": script}
