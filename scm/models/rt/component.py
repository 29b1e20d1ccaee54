"""How a part of `scm_rt` declares its parameters, and receives their values."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import NamedTuple, Self, get_args

from scm.io.specs import Spec


class Prior(NamedTuple):
    """A normal prior on a parameter that is estimated from priming effects."""

    mean: float
    sd: float


@dataclass(frozen=True)
class Parameter:
    """The declaration of one numeric parameter.

    Attributes
    ----------
    name
        Its key in `parameters`, in `fit` and in `sweep`.
    description
        What it sets.
    default
        Its value if fits.json has none.
    minimum, maximum
        Its range, which includes `minimum` unless `excludes_minimum` is true.
    prior
        If given, `ReactionTimeModel.fit` estimates the parameter from priming effects.
    resolution
        The step to which such an estimate is rounded.
    """

    name: str
    description: str
    _: KW_ONLY
    default: float = 0.0
    minimum: float = 0
    maximum: float = 1000
    excludes_minimum: bool = False
    prior: Prior | None = None
    resolution: float = 0.001


@dataclass(frozen=True)
class Component:
    """A frozen part of the model, each of whose fields is declared as `Annotated[float, Parameter(...)]`."""

    @classmethod
    def list_parameters(cls) -> list[Parameter]:
        """List the declarations of this component's parameters, in the order of its fields."""
        return [get_args(field.type)[1] for field in fields(cls)]

    @classmethod
    def from_parameters(cls, parameters: Spec) -> Self:
        """Create the component from its values among all the model's `parameters`."""
        return cls(*(getattr(parameters, parameter.name) for parameter in cls.list_parameters()))
