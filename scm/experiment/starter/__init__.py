"""`scm init` as a Python call, and the examples that come with the package."""

import re
from pathlib import Path

import scm
from scm.io.results import create_files

_EXAMPLE_DIRECTORIES = ("experiments", "stimuli")


def get_bundled_path(name: str) -> Path:
    """Return the path of a file of experiments/ or stimuli/, in an installed package or a checkout."""
    package = Path(scm.__file__).parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name


def init(folder: str | Path = ".", *, examples: bool = False) -> Path:
    """Write an experiment to start from. No existing file is replaced.

    Parameters
    ----------
    folder
        The directory to write in.
    examples
        Whether to copy the paper's experiments and stimuli instead.

    Returns
    -------
    pathlib.Path
        The experiment file, or with `examples` the directory of experiments.

    Examples
    --------
    >>> simulation = scm.simulate(scm.init("my-study"))
    """
    if examples:
        sources = [path for part in _EXAMPLE_DIRECTORIES for path in sorted(get_bundled_path(part).glob("*.*"))]
        create_files({Path(folder, path.parent.name, path.name): path.read_bytes() for path in sources})
        return Path(folder, _EXAMPLE_DIRECTORIES[0])
    experiment = Path(__file__).with_name("experiment.yaml")
    stimuli = Path(__file__).with_name("stimuli.csv")
    name = "-".join(re.findall(r"\w+", Path(folder).resolve().name))[:100] or experiment.stem
    content = experiment.read_bytes().replace(b"NAME", name.encode())  # gives each study a separate results directory
    create_files({Path(folder, experiment.name): content, Path(folder, stimuli.name): stimuli.read_bytes()})
    return Path(folder, experiment.name)
