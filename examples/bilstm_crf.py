"""A PyTorch BiLSTM-CRF whose loss, gradient and decoding come from hmmc.lattice.

python examples/bilstm_crf.py train.char.bmes test.char.bmes
"""

import sys
from collections import Counter

import torch
from torch import nn
from torch.nn.utils import rnn

import hmmc
from hmmc import lattice
from hmmc.text.metrics import score_tags

N_EPOCHS, BATCH_SIZE, WIDTH = 6, 16, 100


def arrays(*tensors):
    return [tensor.detach().cpu().numpy() for tensor in tensors]


class LogPartition(torch.autograd.Function):
    """The log of the sum over all paths. Its gradient is how often each score is used."""

    @staticmethod
    def forward(ctx, start, transitions, emissions, lengths):
        counts = lattice.expected_counts(*arrays(start, transitions, emissions), lengths)
        ctx.uses = counts.start, counts.transitions, counts.posteriors
        return emissions.new_tensor(counts.log_likelihood.sum())

    @staticmethod
    def backward(ctx, gradient):
        return *(gradient * gradient.new_tensor(uses) for uses in ctx.uses), None


def crf_loss(start, transitions, emissions, tags):
    """The negative log-probability of each sentence's tags, summed."""
    gold = emissions.gather(1, torch.cat(tags)[:, None]).sum()
    gold = gold + sum(start[path[0]] + transitions[path[:-1], path[1:]].sum() for path in tags)
    return LogPartition.apply(start, transitions, emissions, [len(path) for path in tags]) - gold


class BiLstmCrf(nn.Module):
    def __init__(self, n_tokens, n_tags):
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(n_tokens, WIDTH), nn.Dropout(0.3))
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.emit = nn.Linear(2 * WIDTH, n_tags)
        self.start = nn.Parameter(torch.zeros(n_tags))
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))

    def forward(self, sentences):
        """Start, transition and emission scores, with the sentences end to end."""
        embedded = self.embed(torch.cat(sentences)).split([len(tokens) for tokens in sentences])
        hidden, _ = self.lstm(rnn.pack_sequence(embedded, enforce_sorted=False))
        return self.start, self.transitions, self.emit(torch.cat(rnn.unpack_sequence(hidden)))


def gradient_is_right():
    shapes = [(4,), (4, 4), (8, 4)]
    scores = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    tags = torch.randint(4, (8,)).split([5, 1, 2])
    return torch.autograd.gradcheck(lambda *scores: crf_loss(*scores, tags), scores)


def main(training_path, test_path):
    torch.manual_seed(0)
    print(f"gradcheck passes: {gradient_is_right()}")
    training, test = list(hmmc.read_corpus(training_path)), list(hmmc.read_corpus(test_path))
    tags = sorted({tag for sentence in training for _, tag in sentence})
    # Tokens seen once share number 0 with new ones, which gives that number some training.
    counts = Counter(token for sentence in training for token, _ in sentence)
    numbers = {token: n for n, (token, count) in enumerate(counts.items(), 1) if count > 1}

    def encode(sentences):
        return [torch.tensor([numbers.get(token, 0) for token, _ in pairs]) for pairs in sentences]

    model = BiLstmCrf(len(counts) + 1, len(tags))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.005)
    for _ in range(N_EPOCHS):
        for indices in torch.randperm(len(training)).split(BATCH_SIZE):
            batch = [training[index] for index in indices]
            gold = [torch.tensor([tags.index(tag) for _, tag in pairs]) for pairs in batch]
            optimiser.zero_grad()
            crf_loss(*model(encode(batch)), gold).backward()
            optimiser.step()

    lengths = [len(sentence) for sentence in test]
    _, path = lattice.viterbi(*arrays(*model.eval()(encode(test))), lengths)
    found = [[tags[tag] for tag in piece] for piece in torch.from_numpy(path).split(lengths)]
    print(f"entity F1: {score_tags(test, found).f1:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
