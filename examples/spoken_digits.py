"""Recognises spoken digits, with a left-to-right Gaussian-mixture model for each.

python examples/spoken_digits.py FOLDER_OF_WAVS
"""

import sys
from pathlib import Path

import numpy as np
from python_speech_features import delta, mfcc
from scipy.io import wavfile

from hmmc import hmm

N_STATES = 6


def features(path):
    rate, samples = wavfile.read(path)
    cepstra = mfcc(samples, rate)
    return np.hstack([cepstra, delta(cepstra, 2)])


def joined(recordings):
    return np.concatenate(recordings), [len(recording) for recording in recordings]


def train(recordings):
    model = hmm.GMMHMM(N_STATES, n_mix=3, init_params="mcw", n_iter=20, random_state=0)
    model.startprob_ = np.eye(N_STATES)[0]
    # Each state stays or moves one on. EM keeps the zeros.
    moves = np.eye(N_STATES) + np.eye(N_STATES, k=1)
    model.transmat_ = moves / moves.sum(axis=1, keepdims=True)
    return model.fit(*joined(recordings))


training, tests, answers = [[] for _ in range(10)], [], []
for path in sorted(Path(sys.argv[1]).glob("*.wav")):
    digit, _, take = path.stem.split("_")
    if int(take) < 5:
        tests.append(features(path))
        answers.append(int(digit))
    else:
        training[int(digit)].append(features(path))

scores = [train(recordings).score_each(*joined(tests)) for recordings in training]
accuracy = (np.argmax(scores, axis=0) == answers).mean()
print(f"{accuracy:.1%} of {len(tests)} test recordings")
