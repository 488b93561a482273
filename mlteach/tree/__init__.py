"""Decision trees: CART, and in `multiway` ID3 and C4.5."""

from mlteach.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor
from mlteach.tree.choosing import choose_alpha
from mlteach.tree.criteria import (
    entropy,
    gain_ratio,
    gini,
    impurity_decrease,
    information_gain,
    misclassification,
    split_information,
    sse,
)
from mlteach.tree.engine import leaf_weight, split_score
from mlteach.tree.export import Condition, Node, Rule, export_rules, export_text, tree_nodes
from mlteach.tree.multiway import c45, id3
from mlteach.tree.multiway.c45 import gain_with_gaps
from mlteach.tree.multiway.estimators import C45Classifier, ID3Classifier, root_candidates
from mlteach.tree.multiway.pruning import estimated_errors

__all__ = [
    "C45Classifier",
    "Condition",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ID3Classifier",
    "Node",
    "Rule",
    "c45",
    "choose_alpha",
    "entropy",
    "estimated_errors",
    "export_rules",
    "export_text",
    "gain_ratio",
    "gain_with_gaps",
    "gini",
    "id3",
    "impurity_decrease",
    "information_gain",
    "leaf_weight",
    "misclassification",
    "root_candidates",
    "split_information",
    "split_score",
    "sse",
    "tree_nodes",
]
