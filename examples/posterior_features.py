"""An HMM's state probabilities as features: will the S&P 500 move by over 1% tomorrow?

python examples/posterior_features.py SP500.csv
"""

import sys

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from hmmc import hmm

returns = np.genfromtxt(sys.argv[1], delimiter=",", skip_header=1)[:, 1]
today, big_move = returns[:-1], abs(returns[1:]) > 1
half = len(today) // 2

model = hmm.GaussianHMM(3, n_iter=500, random_state=0).fit(today[:half])
plain = np.column_stack([today, abs(today)])
# `filter` sees only the days so far. `predict_proba` would leak tomorrow into the features.
with_states = np.column_stack([plain, model.filter(today)])

for name, features in [("today's return", plain), ("with state probabilities", with_states)]:
    classifier = LogisticRegression().fit(features[:half], big_move[:half])
    area = roc_auc_score(big_move[half:], classifier.decision_function(features[half:]))
    print(f"{name}: AUC {area:.3f} on the second half")
