"""Models of reading: the Spatial Coding Model (Davis, 2010) and character embeddings (Schubert et al., 2020).

Every command is also a function here. Each is imported on first use, so `import scm` is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

_EXPORT_MODULES = {
    "InputError": "scm.errors",
    "simulate": "scm.experiment.simulation",
    "reproduce": "scm.reproduction.study",
    "train_embeddings": "scm.embeddings.training",
    "correlate": "scm.analysis.correlate.analysis",
    "match": "scm.analysis.match",
    "neighbours": "scm.analysis.neighbours",
    "trace": "scm.analysis.trace",
    "sweep": "scm.analysis.sweep",
    "fit": "scm.analysis.fit.fitting",
    "compare": "scm.analysis.compare.comparison",
    "pseudowords": "scm.planning.pseudowords",
    "design": "scm.planning.design.study",
    "power": "scm.planning.power.analysis",
    "init": "scm.experiment.starter",
}
__all__ = list(_EXPORT_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _EXPORT_MODULES:
        raise AttributeError(f"module 'scm' has no attribute {name!r}")
    return getattr(import_module(_EXPORT_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
