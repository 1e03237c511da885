"""Calm and turbulent regimes in the daily returns of the DAX.

python examples/stock_regimes.py EuStockMarkets.csv [PICTURE]
"""

import sys

import numpy as np

from hmmc import hmm

prices = np.genfromtxt(sys.argv[1], delimiter=",", names=True)["DAX"]
returns = np.diff(np.log(prices))
past, future = np.array_split(returns, 2)
for n_states in (1, 2):
    model = hmm.GaussianHMM(n_states, n_iter=500, random_state=0).fit(past)
    score = (model.score(returns) - model.score(past)) / len(future)
    print(f"{n_states}-state model of the first half: {score:.3f} nats a day on the second")

model = hmm.GaussianHMM(2, n_iter=500, random_state=0).fit(returns)
volatilities = np.sqrt(260 * model.covars_.ravel())
model.state_names = ["calm", "turbulent"][:: 1 if volatilities[0] < volatilities[1] else -1]
for state, name in enumerate(model.state_names):
    days = 1 / (1 - model.transmat_[state, state])
    print(f"{name}: yearly volatility {volatilities[state]:.1%}, lasting {days:.0f} days")

if sys.argv[2:]:
    from hmmc import plot

    plot.series(model, returns, values=prices[1:]).savefig(sys.argv[2])
