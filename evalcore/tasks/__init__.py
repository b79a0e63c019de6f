"""A module for each task, which says what results, policies and sections it has."""

from evalcore.evaluation.evaluation import Evaluation
from evalcore.tasks.binary import Binary
from evalcore.tasks.multiclass import Multiclass
from evalcore.tasks.multilabel import Multilabel

TASKS: dict[str, type[Evaluation]] = {
    "binary": Binary,
    "multiclass": Multiclass,
    "multilabel": Multilabel,
}
