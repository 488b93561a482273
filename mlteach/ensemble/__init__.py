"""Many trees together: bagging, random forests and four kinds of boosting."""

from mlteach.ensemble.adaboost import reweight, vote_weight
from mlteach.ensemble.adaboost_classifier import AdaBoostClassifier
from mlteach.ensemble.additive import boost
from mlteach.ensemble.bagging import bootstrap_rows, variance_of_average
from mlteach.ensemble.bagging_estimators import BaggingClassifier, BaggingRegressor
from mlteach.ensemble.boosters import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    NewtonBoostingClassifier,
    NewtonBoostingRegressor,
)
from mlteach.ensemble.forest import (
    RandomForestClassifier,
    RandomForestRegressor,
    oob_permutation_importance,
)
from mlteach.ensemble.histogram import goss_weights
from mlteach.ensemble.histogram_boosters import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from mlteach.ensemble.losses import newton_steps

__all__ = [
    "AdaBoostClassifier",
    "BaggingClassifier",
    "BaggingRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "HistGradientBoostingClassifier",
    "HistGradientBoostingRegressor",
    "NewtonBoostingClassifier",
    "NewtonBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "boost",
    "bootstrap_rows",
    "goss_weights",
    "newton_steps",
    "oob_permutation_importance",
    "reweight",
    "variance_of_average",
    "vote_weight",
]
