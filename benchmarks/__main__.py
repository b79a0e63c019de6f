"""`python -m benchmarks [NAME ...]` prints the tables of the manual."""

import os
import platform
import sys

from benchmarks import (
    dashboard,
    diagnosis,
    dimensions,
    features,
    few_labels,
    groups,
    growth,
    processes,
    raters,
    simulations,
    sweeps,
    verdicts,
    waits,
)
from benchmarks.measuring import print_table

BENCHMARKS = {
    "guarantees": simulations.guarantees,
    "coverage": simulations.coverage,
    "few_labels": few_labels.coverage,
    "plan": few_labels.plan,
    "true_rate": few_labels.true_rate,
    "groups": groups.gains,
    "raters": raters.coverage,
    "verdicts": verdicts.false_alarms,
    "optimism": simulations.optimism,
    "slices": diagnosis.slices,
    "estimates": diagnosis.estimates,
    "start": dimensions.start,
    "dimensions": dimensions.dimensions,
    "features": features.features,
    "growth": growth.growth,
    "policies": sweeps.policies,
    "arrays": sweeps.arrays,
    "intervals": sweeps.intervals,
    "report": processes.report,
    "scaling": processes.scaling,
    "refusals": processes.refusals,
    "engine": processes.engine,
    "dashboard": dashboard.responsiveness,
    "waits": waits.waits,
    "visitors": dashboard.visitors,
    "uploads": dashboard.uploads,
}

names = sys.argv[1:] or list(BENCHMARKS)
if not set(names) <= BENCHMARKS.keys():
    sys.exit(f"Choose from: {', '.join(BENCHMARKS)}")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in names:
    print(f"\n## {name}\n", flush=True)
    print_table(BENCHMARKS[name]())
