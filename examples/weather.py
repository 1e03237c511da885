"""Evaluation, decoding and learning on a two-state weather model.

python examples/weather.py
"""

from math import exp

from hmmc import hmm

NAMES = {"state_names": ["rainy", "sunny"], "symbols": ["dry", "damp", "wet"]}

weather = hmm.CategoricalHMM(2, **NAMES)
weather.startprob_ = [0.6, 0.4]
weather.transmat_ = [[0.7, 0.3], [0.4, 0.6]]
weather.emissionprob_ = [[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]]

days = ["dry", "damp", "wet"]
print(f"probability of {days}: {exp(weather.score(days)):.6f}")
log_prob, path = weather.decode(days)
print(f"likeliest weather: {path.tolist()}, probability {exp(log_prob):.5f}")
print(f"tomorrow's {NAMES['symbols']}: {weather.predict_next(days).round(3)}")

# A diary of the ground, which notes the sky on one day in ten.
ground, sky = weather.sample(20_000, random_state=0)
noted = [state if day % 10 == 0 else None for day, state in enumerate(sky)]
learned = hmm.CategoricalHMM(2, n_iter=500, random_state=0, **NAMES).fit(ground, states=noted)
print(f"learned transitions: {learned.transmat_.round(2).tolist()}")
print(f"largest error: {abs(learned.transmat_ - weather.transmat_).max():.3f}")
