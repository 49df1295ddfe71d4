"""`tutelage predict MODEL FILE` as someone would write it with pandas and scikit-learn."""

import sys

import joblib
import pandas as pd

model = joblib.load(sys.argv[1])
rows = pd.read_csv(sys.argv[2], engine="pyarrow")
rows["prediction"] = model.predict(rows[model.feature_names_in_])
rows.to_csv(sys.stdout, index=False)
