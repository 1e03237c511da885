"""Finds the genes of a bacterium: trained on one half of its genome, scored on the other.

python examples/genes.py GCF_000023685.1.gbff
"""

import sys

import numpy as np
from Bio import SeqIO

from hmmc import hmm

# State 0 lies between genes. 1 to 3 are a codon's places on the forward strand, 4 to 6 the reverse.
STRANDS = np.array([0, 1, 1, 1, -1, -1, -1])

record = SeqIO.read(sys.argv[1], "genbank")
bases = np.array(["ACGT".index(base) for base in record.seq])
states = np.zeros(len(bases), int)
for feature in record.features:
    if feature.type == "CDS":
        places = sorted(feature.location)
        states[places] = (1 if feature.location.strand == 1 else 4) + np.arange(len(places)) % 3

# The three bases before a step are its input. The model thus learns each strand's codons, and
# which of them end a gene.
contexts = 16 * np.roll(bases, 3) + 4 * np.roll(bases, 2) + np.roll(bases, 1)
half = len(bases) // 2
priors = {"startprob_prior": 2, "transmat_prior": 1.001, "emissionprob_prior": 1.1}
model = hmm.InputOutputHMM(7, "categorical", n_iter=1, **priors)
model.fit(bases[:half], states=states[:half], inputs=contexts[:half])

found, truth = model.predict(bases[half:], inputs=contexts[half:]), states[half:]
print(f"{len(truth):,} held-out bases, {(truth > 0).mean():.1%} of them in genes")
print(f"gene or not: {((found > 0) == (truth > 0)).mean():.1%}")
print(f"with the strand: {(STRANDS[found] == STRANDS[truth]).mean():.1%}")
print(f"with the reading frame: {(found == truth).mean():.1%}")
