"""Makes a Chinese tagger with no Chinese tags, by carrying an English one's across translations.

python examples/projected_tagger.py en_ewt-ud-train.conllu cmn.txt zh_gsdsimp-ud-test.conllu
"""

import re
import sys
from collections import Counter
from itertools import chain, product
from pathlib import Path

import numpy as np

import hmmc

english_treebank, translations, chinese_treebank = sys.argv[1:]
pairs = [line.split("\t") for line in Path(translations).read_text("utf-8").splitlines()]
english = [re.findall(r"\w+(?=n't)|n't|'?\w+|\S", pair[0]) for pair in pairs]
chinese = [[word for word in hmmc.cut(pair[1]) if word.strip()] for pair in pairs]
english_tags = hmmc.Tagger.train(hmmc.read_corpus(english_treebank)).tag_batch(english)

# A link joins a Chinese token to one English token of the same pair.
links = [
    (word, source.lower(), tag)
    for words, sources, tags in zip(chinese, english, english_tags, strict=True)
    for word, (source, tag) in product(words, zip(sources, tags, strict=True))
]
(words, word_of), (_, source_of), (tags, tag_of) = (
    np.unique(column, return_inverse=True) for column in zip(*links, strict=True)
)
_, pair_of = np.unique(source_of * len(words) + word_of, return_inverse=True)
n_links = np.repeat([*map(len, english)], [*map(len, chinese)])
token_of = np.repeat(np.arange(len(n_links)), n_links)

# IBM Model 1 learns P(Chinese word | English word), and so how likely each link is.
chances = np.ones(len(links))
for _ in range(10):
    chances = np.bincount(pair_of, chances)[pair_of] / np.bincount(source_of, chances)[source_of]
    chances /= np.bincount(token_of, chances)[token_of]

# Single links are noisy, so a word takes the tag that all its links vote for.
votes = np.zeros((len(words), len(tags)))
np.add.at(votes, (word_of, tag_of), chances**2)
tag_of_word = dict(zip(words.tolist(), tags[votes.argmax(axis=1)].tolist(), strict=True))
projected = [[(word, tag_of_word[word]) for word in sentence] for sentence in chinese]

gold = list(hmmc.read_corpus(chinese_treebank))
counts = Counter(tag for _, tag in chain(*gold))
[(commonest, count)] = counts.most_common(1)
print(f"always {commonest}: {count / counts.total():.1%}")
print(f"projected: {hmmc.Tagger.train(projected).evaluate(gold).accuracy:.1%}")
