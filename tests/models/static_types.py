"""Assertions for mypy, which fail if a model's parameters degrade to `Any`. They are never executed."""

from typing import assert_type

from scm.io.specs import Spec
from scm.models.base import Model
from scm.models.ltrs import LtrsModel
from scm.models.published import SpatialCodingModel
from scm.models.rt.mechanisms.access import SharedLetterPriming
from scm.models.rt.model import ReactionTimeModel


def check_parameter_types(
    plain: Model, published: SpatialCodingModel, ltrs: LtrsModel, reaction_time: ReactionTimeModel
) -> None:
    assert_type(plain.parameters, Spec)
    assert_type(published.parameters.mu, float)
    assert_type(ltrs.with_parameters({}).parameters.omega, float)
    assert_type(reaction_time.parameters.prime_rate, float)
    assert_type(reaction_time.response_stage.caution, float)
    assert_type(SharedLetterPriming.from_parameters(reaction_time.parameters).rate, float)
