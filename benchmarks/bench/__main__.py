"""Prints each section as a Markdown table. Exits with 1 if any answers disagree."""

import argparse
import os
import platform
import shutil
import sys

from . import (
    agreement,
    boosting,
    commands,
    committees,
    federated,
    growth,
    growth_of_jobs,
    learning,
    memorisation,
    outcomes,
    privacy,
    python,
    serving,
    short_scores,
    trainees,
)
from .places import SCRATCH

SECTIONS = {
    "federated": federated.run,
    "short-scores": short_scores.run,
    "agreement": agreement.run,
    "boosted-accuracy": boosting.accuracy,
    "boosted-speed": boosting.speed,
    "memorisation": memorisation.run,
    "c45": learning.c45,
    "forest": learning.forest,
    "ib2": learning.ib2,
    "lid": learning.lid,
    "serving": serving.default_model,
    "serving-a-tree": serving.tree,
    "python": python.run,
    "predict": commands.predict,
    "commands": commands.every_command,
    "latency": commands.latency,
    "growth": growth.learners,
    "growth-of-jobs": growth_of_jobs.run,
    "outcomes": outcomes.run,
    "many-members": outcomes.many_members,
    "balanced": committees.balanced,
    "other-tables": committees.other_tables,
    "bad-members": committees.bad_members,
    "copying": committees.copying,
    "trainees": trainees.run,
    "rare-class": privacy.rare_class,
    "disclosure": privacy.disclosure,
}

parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
chosen = parser.parse_args().sections or list(SECTIONS)
if unknown := set(chosen) - set(SECTIONS):
    parser.error(f"there is no section {min(unknown)}; choose from {', '.join(SECTIONS)}")

SCRATCH.mkdir(parents=True, exist_ok=True)
print(f"{platform.platform()}, {len(os.sched_getaffinity(0))} cores")
try:
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name]()
except agreement.Disagreement as problem:
    sys.exit(f"The answers disagree: {problem}")
finally:
    shutil.rmtree(SCRATCH)
