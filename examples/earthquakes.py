"""Yearly counts of major earthquakes from 1900, with the number of states chosen by BIC.

python examples/earthquakes.py earthquakes.txt [PICTURE]
"""

import sys

import numpy as np

from hmmc import hmm

counts = np.loadtxt(sys.argv[1])
models = [
    hmm.PoissonHMM(n_states, n_init=10, n_iter=1000, tol=1e-8, random_state=0).fit(counts)
    for n_states in (1, 2, 3, 4)
]
print("states  log-likelihood     BIC  rates")
for model in models:
    rates = np.sort(model.lambdas_.ravel()).round(1)
    print(f"{model.n_components:6} {model.score(counts):15.2f} {model.bic(counts):7.1f}  {rates}")
best = min(models, key=lambda model: model.bic(counts))
print(f"BIC chooses {best.n_components} states")

if sys.argv[2:]:
    from hmmc import plot

    best.state_names = [f"{rate:.1f} a year" for rate in best.lambdas_.ravel()]
    plot.series(best, counts, times=1900 + np.arange(len(counts))).savefig(sys.argv[2])
