"""dynamax at its best: its inference functions under jit and vmap, emissions as matrix products.

Short sequences all have the mean length, the data is on the device already, results stay there,
and the first call, which is not timed, compiles and finds the fastest batch size.
"""

from collections.abc import Callable
from functools import cache, partial
from timeit import repeat
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_mode, hmm_smoother

from bench.models import MEAN_LENGTH, N_SYMBOLS, N_TRIALS, Problem

jax.config.update("jax_enable_x64", True)
BATCH_SIZES = [20, 100, 400, 2000]


def job(problem: Problem, operation: str) -> Callable[[], Any]:
    return at_best_batch_size(problem, partial(_compile, problem, operation))


def at_best_batch_size(
    problem: Problem, new_call: Callable[[int], Callable[[], Any]]
) -> Callable[[], Any]:
    @cache
    def fastest() -> Callable[[], Any]:
        n_sequences = problem.n_steps // MEAN_LENGTH
        sizes = [n for n in BATCH_SIZES if n_sequences % n == 0] if problem.short else [1]
        # The first of the repeats compiles.
        return min(map(new_call, sizes), key=lambda call: min(repeat(call, number=1, repeat=2)))

    return lambda: fastest()()


def _compile(problem: Problem, operation: str, batch_size: int) -> Callable[[], Any]:
    length = MEAN_LENGTH if problem.short else problem.n_steps
    data = jnp.asarray(problem.observations).reshape(-1, batch_size, length, *_shape(problem))
    parameters = jax.tree.map(jnp.asarray, problem.parameters)

    @jax.jit
    def run(parameters: Any, data: Any) -> Any:
        results = jax.lax.map(partial(_run_batch, problem, operation, parameters), data)
        if operation != "EM":
            return results.sum() if operation == "score" else results
        totals = [total.sum(axis=0) for total in results]
        return totals[0] / totals[0].sum(axis=1, keepdims=True), totals

    def call() -> Any:
        result = jax.block_until_ready(run(parameters, data))
        return result[0] if operation == "EM" else result

    return call


def _shape(problem: Problem) -> tuple[int, ...]:
    return () if problem.family == "categorical" else (problem.n_features,)


def _run_batch(problem: Problem, operation: str, parameters: Any, batch: Any) -> Any:
    start, trans = parameters["startprob_"], parameters["transmat_"]
    scores = _component_scores(problem, parameters, batch)
    log_emit = jax.nn.logsumexp(scores, axis=-1) if problem.family == "mixture" else scores

    def each(function: Any) -> Any:
        if problem.short:
            return jax.vmap(partial(function, start, trans))(log_emit)
        return jax.tree.map(lambda result: result[None], function(start, trans, log_emit[0]))

    if operation == "score":
        return each(hmm_filter).marginal_loglik
    if operation == "filter":
        return each(hmm_filter).filtered_probs
    if operation == "decode":
        return each(hmm_posterior_mode)
    smoothed = each(hmm_smoother)
    posteriors = smoothed.smoothed_probs
    if operation == "posteriors":
        return posteriors
    if operation == "MAP path":
        return posteriors.argmax(axis=-1)
    # One matrix product is several times faster than the smoother's own transition counts.
    ratios = (posteriors / smoothed.predicted_probs)[:, 1:]
    pairs = trans * jnp.einsum("bti,btj->ij", smoothed.filtered_probs[:, :-1], ratios)
    weights = posteriors
    if problem.family == "mixture":
        weights = posteriors[..., None] * jnp.exp(scores - log_emit[..., None])
    return pairs, posteriors[:, 0].sum(axis=0), *_statistics(problem, weights, batch)


def _component_scores(problem: Problem, parameters: Any, batch: Any) -> Any:
    if problem.family == "categorical":
        return jnp.log(parameters["emissionprob_"]).T[batch]
    if problem.family in ("poisson", "multinomial"):
        return _count_scores(parameters, batch)
    means, covars = parameters["means_"], parameters["covars_"]
    constant = -0.5 * problem.n_features * np.log(2 * np.pi)
    if problem.family == "full":
        factors = jnp.linalg.inv(jnp.linalg.cholesky(covars))
        z = jnp.einsum("btj,kij->btki", batch, factors) - jnp.einsum("kj,kij->ki", means, factors)
        return constant + jnp.log(jnp.einsum("kii->ki", factors)).sum(-1) - 0.5 * (z * z).sum(-1)
    constant -= 0.5 * (jnp.log(covars) + means**2 / covars).sum(axis=-1)
    constant += jnp.log(parameters.get("weights_", 1.0))
    product = partial(jnp.tensordot, axes=(-1, -1))
    return constant + product(batch, means / covars) + product(batch**2, -0.5 / covars)


def _count_scores(parameters: Any, batch: Any) -> Any:
    log_factorials = jax.lax.lgamma(jnp.arange(1.0, 257))
    constant = -log_factorials[batch].sum(axis=-1, keepdims=True)
    if "lambdas_" in parameters:
        rates = parameters["lambdas_"]
        return batch @ jnp.log(rates).T - rates.sum(axis=1) + constant
    return batch @ jnp.log(parameters["emissionprob_"]).T + log_factorials[N_TRIALS] + constant


def _statistics(problem: Problem, weights: Any, batch: Any) -> list[Any]:
    weights = weights.reshape(batch.shape[0] * batch.shape[1], -1)
    if problem.family == "categorical":
        return [jax.ops.segment_sum(weights, batch.ravel(), N_SYMBOLS)]
    values = batch.reshape(len(weights), -1)
    if problem.family in ("poisson", "multinomial"):
        return [weights.sum(axis=0), weights.T @ values]
    squares = values[:, :, None] * values[:, None] if problem.family == "full" else values**2
    return [weights.sum(axis=0), weights.T @ values, weights.T @ squares.reshape(len(values), -1)]


def score_with_inputs(model: Any, X: Any, inputs: Any, batch_size: int) -> Callable[[], Any]:
    """The log-likelihood under an `InputOutputHMM`'s parameters, on sequences of equal length.

    Categories go with symbols, and real inputs with diagonal Gaussians.
    """

    def one(X: Any, inputs: Any) -> Any:
        if model.input_type == "category":
            trans = jnp.asarray(model.transmat_)[inputs[1:]]
            log_emit = jnp.log(model.emissionprob_).swapaxes(1, 2)[inputs, X[:, 0]]
        else:
            design = jnp.column_stack([jnp.ones(len(inputs)), inputs])
            trans = jax.nn.softmax(jnp.tensordot(design[1:], model.transition_coef_, 1))
            residuals = X[:, None] - jnp.tensordot(design, model.mean_coef_, 1)
            terms = residuals**2 / model.covars_ + np.log(2 * np.pi * model.covars_)
            log_emit = -0.5 * terms.sum(axis=-1)
        return hmm_filter(jnp.asarray(model.startprob_), trans, log_emit).marginal_loglik

    data = [jnp.asarray(a).reshape(-1, batch_size, MEAN_LENGTH, *a.shape[1:]) for a in (X, inputs)]
    run = jax.jit(lambda data: jax.lax.map(lambda batch: jax.vmap(one)(*batch), data).sum())
    return lambda: jax.block_until_ready(run(data))


def stream(problem: Problem) -> Callable[[], Any]:
    """Filtering by one compiled call an observation, each result read as it comes."""
    parameters = jax.tree.map(jnp.asarray, problem.parameters)

    @jax.jit
    def update(predicted: Any, observation: Any) -> Any:
        batch = observation.reshape(1, 1, *_shape(problem))
        log_emit = _component_scores(problem, parameters, batch)[0]
        filtered = hmm_filter(predicted, parameters["transmat_"], log_emit).filtered_probs[0]
        return filtered @ parameters["transmat_"], filtered

    def call() -> Any:
        predicted, rows = parameters["startprob_"], []
        for observation in problem.observations:
            predicted, filtered = update(predicted, observation)
            rows.append(np.asarray(filtered))
        return rows

    return call
