"""FasterRisk's best whole-number score: fasterrisk_score.py ROWS.npz LINES RISKS.npy

Saves the test rows' risks, and prints the seconds that the fit took.
"""

import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

rows, lines = np.load(sys.argv[1]), int(sys.argv[2])
inputs, signs = rows["inputs"], np.where(rows["is_yes"], 1.0, -1.0)
# Its usual search is too slow for thousands of rows, so there it is narrowed.
search = {"parent_size": 3, "maxAttempts": 10, "select_top_m": 10} if len(inputs) > 1000 else {}
began = time.perf_counter()
# The points may be as large as Tutelage's.
optimizer = RiskScoreOptimizer(inputs, signs, min(lines, inputs.shape[1]), lb=-9, ub=9, **search)
optimizer.optimize()
score = RiskScoreClassifier(*optimizer.get_models(model_index=0))
print(time.perf_counter() - began)
np.save(sys.argv[3], score.predict_prob(rows["test"]))
