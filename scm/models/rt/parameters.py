"""All parameters of `scm_rt` in one validated namespace, as `parameters`, `fit` and `sweep` address them."""

from pydantic import Field, create_model
from pydantic.fields import FieldInfo

from scm.models.rt.component import Parameter
from scm.models.rt.fits import DEFAULT_VALUES
from scm.models.rt.mechanisms import MECHANISMS
from scm.models.rt.network import NETWORK_PARAMETERS, NetworkParameters
from scm.models.rt.response import ResponseStage

DECLARED_PARAMETERS = [
    *NETWORK_PARAMETERS,
    *ResponseStage.list_parameters(),
    *(parameter for mechanism in MECHANISMS for parameter in mechanism.list_parameters()),
]


def _create_field(parameter: Parameter) -> FieldInfo:
    return Field(  # type: ignore[return-value]  # pydantic annotates the result with the type of the default
        float(DEFAULT_VALUES.get(parameter.name, parameter.default)),
        description=parameter.description,
        gt=parameter.minimum if parameter.excludes_minimum else None,
        ge=None if parameter.excludes_minimum else parameter.minimum,
        le=parameter.maximum,
    )


# Only the network's parameters are read from this class. The others are read as the typed fields of a `Component`.
RtParameters: type[NetworkParameters] = create_model(  # type: ignore[call-overload]
    "RtParameters",
    __base__=NetworkParameters,
    __module__=__name__,
    **{parameter.name: (float, _create_field(parameter)) for parameter in DECLARED_PARAMETERS},
)
