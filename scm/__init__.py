"""Models of reading: the Spatial Coding Model (Davis, 2010) and character embeddings (Schubert et al., 2020).

Every command is also a function here. Each is imported on first use, so `import scm` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:  # for type checkers and editors, which do not run `__getattr__`
    from scm.analysis.compare.comparison import compare as compare
    from scm.analysis.correlate.analysis import correlate as correlate
    from scm.analysis.fit.fitting import fit as fit
    from scm.analysis.match import match as match
    from scm.analysis.neighbours import neighbours as neighbours
    from scm.analysis.sweep import sweep as sweep
    from scm.analysis.trace import trace as trace
    from scm.embeddings.training import train_embeddings as train_embeddings
    from scm.errors import InputError as InputError
    from scm.experiment.simulation import simulate as simulate
    from scm.experiment.starter import init as init
    from scm.models.base import DataUse as DataUse
    from scm.models.base import Training as Training
    from scm.models.conformance import check_model as check_model
    from scm.models.prediction import Prediction as Prediction
    from scm.models.user.interface import Model as Model
    from scm.models.user.interface import Parameters as Parameters
    from scm.planning.design.study import design as design
    from scm.planning.power.analysis import power as power
    from scm.planning.pseudowords import pseudowords as pseudowords
    from scm.reproduction.study import reproduce as reproduce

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
    "Model": "scm.models.user.interface",
    "Parameters": "scm.models.user.interface",
    "Prediction": "scm.models.prediction",
    "Training": "scm.models.base",
    "DataUse": "scm.models.base",
    "check_model": "scm.models.conformance",
}
__all__ = list(_EXPORT_MODULES)


def __getattr__(name: str) -> object:
    if name not in _EXPORT_MODULES:
        raise AttributeError(f"module 'scm' has no attribute {name!r}")
    return getattr(import_module(_EXPORT_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
