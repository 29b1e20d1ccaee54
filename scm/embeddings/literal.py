"""Reference implementations of the paper's models, one window at a time. Tests compare the fast code with them."""

from collections.abc import Iterator, Sequence

import numpy as np

from scm.embeddings import neural, randind
from scm.embeddings.corpus import Corpus
from scm.embeddings.negatives import create_sampler, draw_negative
from scm.embeddings.spec import Model


def iterate_contexts(document: str, position: int, radius: int) -> Iterator[tuple[int, str]]:
    """Yield each character in the window around `position`, with the index of its offset."""
    offsets = [*range(-radius, 0), *range(1, radius + 1)]
    for offset_index, offset in enumerate(offsets):
        if 0 <= position + offset < len(document):
            yield offset_index, document[position + offset]


def train_randind(documents: Sequence[str], corpus: Corpus, model: Model, seed: int) -> np.ndarray:
    """Return RandInd's vectors: each focus character accumulates its contexts' permuted index vectors."""
    index_vectors, permutations = randind.initialize_index_vectors(corpus, model, seed)
    vectors = np.zeros_like(index_vectors)
    get_row = corpus.alphabet.index
    for document in documents:
        for position, focus in enumerate(document):
            for offset_index, context in iterate_contexts(document, position, model.radius):
                vectors[get_row(focus)] += index_vectors[get_row(context)][permutations[offset_index]]
    return vectors


def train_neural(documents: Sequence[str], corpus: Corpus, model: Model, seed: int) -> np.ndarray:
    """Return the input vectors after stochastic gradient descent with negative sampling.

    For the focus's input vector u and a target's permuted output vector v, with label 1 for the context and 0 for
    a negative:

        step = rate * (label - sigmoid(u . v));  v += step * u;  u += step * v (the old v)
    """
    network = neural.initialize_network(corpus, model, seed)
    inputs = network.inputs.astype(float)
    outputs = network.outputs.astype(float)
    sampler = create_sampler(network.noise_distribution, network.rng)

    windows = []
    for _ in range(model.epochs):
        for document_index in network.rng.permutation(len(documents)):
            document = documents[document_index]
            windows += [(document, position) for position in range(len(document))]

    for window_index, (document, position) in enumerate(windows):
        rate = neural.compute_learning_rate(model.rate, window_index / len(windows))
        focus = corpus.alphabet.index(document[position])
        for offset_index, context_character in iterate_contexts(document, position, model.radius):
            context = corpus.alphabet.index(context_character)
            permutation = network.permutations[offset_index]
            first_draw = (window_index * 2 * model.radius + offset_index) * model.negatives
            labelled_targets = [(context, 1)]
            for draw_index in range(first_draw, first_draw + model.negatives):
                labelled_targets.append((int(draw_negative(sampler, context, draw_index)), 0))
            for target, label in labelled_targets:
                output = outputs[target, permutation]
                probability = 1 / (1 + np.exp(-inputs[focus] @ output))
                step = rate * (label - probability)
                if not model.freeze_outputs:
                    outputs[target, permutation] += step * inputs[focus]
                inputs[focus] += step * output
    return inputs
