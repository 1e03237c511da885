"""The occasionally dishonest casino: find the loaded die from the rolls alone.

python examples/casino.py [PICTURE]
"""

import sys

from hmmc import hmm

FACES = [1, 2, 3, 4, 5, 6]

casino = hmm.CategoricalHMM(2, symbols=FACES, state_names=["fair", "loaded"])
casino.startprob_ = [0.5, 0.5]
casino.transmat_ = [[0.95, 0.05], [0.1, 0.9]]
casino.emissionprob_ = [[1 / 6] * 6, [0.1] * 5 + [0.5]]
rolls, dice = casino.sample(30_000, random_state=0)
print(f"true model: log-likelihood {casino.score(rolls):.1f}")
print(f"true model: {(casino.predict(rolls) == dice).mean():.1%} of dice decoded")

learned = hmm.CategoricalHMM(2, symbols=FACES, n_iter=500, random_state=0).fit(rolls)
sixes = learned.emissionprob_[:, 5]
# EM finds the states, but not which is which.
learned.state_names = ["fair", "loaded"] if sixes[0] < sixes[1] else ["loaded", "fair"]
print(f"learned: log-likelihood {learned.score(rolls):.1f}, loaded die's six {sixes.max():.3f}")
print(f"learned: {(learned.predict(rolls) == dice).mean():.1%} of dice decoded")

if sys.argv[1:]:
    from hmmc import plot

    plot.series(learned, rolls[:300]).savefig(sys.argv[1])
