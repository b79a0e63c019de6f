"""How each model's or label's score is read from a dataset's columns."""

from dataclasses import replace

import pyarrow as pa

from evalcore.caching import cached
from evalcore.evaluation.rows.dataset import Dataset
from evalcore.evaluation.rows.derived import amount_of
from evalcore.policy.scale import extremes_of
from evalcore.policy.score import Score


@cached(2)
def scores_of(dataset: Dataset, scale_by: str | None) -> dict[str, Score]:
    subset, scores = dataset.subsets[0], {}
    plain = (dataset.underived or subset).analyses
    types = dict(zip(dataset.head.names, dataset.head.cells.schema.types, strict=True))
    float32 = any(types.get(name) == pa.float32() for name in dataset.columns.outputs)
    model, column = amount_of(scale_by, dataset.table) if scale_by else (None, None)
    for name, analysis in subset.analyses.items():
        recalibration = dataset.maps.get(name)
        before = plain[analysis.detector.original or name]
        is_scaled = column and model in (None, name) and analysis.has_probabilities
        in_use = dataset.in_use.get(name)
        score = Score(
            name=name,
            positive=None if name in subset.classifiers else analysis.detector.positive,
            columns=dataset.columns,
            recalibration=recalibration,
            original=analysis.detector.original,
            scale_by=column if is_scaled else None,
            in_use=in_use.threshold if in_use and not is_scaled else None,
            float32=float32,
            kind=analysis.detector.kind,
            extremes=extremes_of(before.detector),
        )
        scores[name] = replace(score.trimmed(), source=dataset.table.aliases.get(score.column))
    return scores
