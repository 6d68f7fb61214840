"""Learning from past tickets: which are further phrasings of a stored answer, and which teach a category.

Labels spread from the stored questions over a graph that joins each text to its nearest few. A ticket can
so reach its answer by way of other tickets, where a direct comparison would pick the wrong one.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from askroute import progress
from askroute.arrays import Floats, Ints
from askroute.encoder import Encoder
from askroute.learning.splits import even_sample
from askroute.matchers.kernel.encodings import Encodings
from askroute.parts import Batch, Corpus
from askroute.records import Ticket
from askroute.text.gist import gist
from askroute.text.markup import plain_text
from askroute.text.ngrams import Ngrams
from askroute.text.normal import normalise, verbatim_key

_NEIGHBOURS = 10
_SPREAD, _STEPS = 0.85, 15
_LEAST_SHARE = 0.5
"""Of all that reaches a ticket, the share that must come from one answer."""
_LEAST_SIMILARITY = {"en": 0.55, "ko": 0.4, "other": 0.4}
"""To a stored question of that answer. Outside English it counts n-grams too, which lowers it."""
_REPLY_AGREES, _REPLY_DIFFERS = 0.8, 0.2
_MOST_AN_ANSWER = 40
_MOST_ANCHORS, _MOST_IN_GRAPH, _MOST_LEARNED = 10_000, 20_000, 10_000
_AT_ONCE = 1024


def categorised(tickets: Sequence[Ticket], corpus: Corpus) -> Corpus:
    """The tickets filed under one of the corpus's categories, which also stand in for their answers."""
    numbers = {category: number for number, category in enumerate(corpus.category_paths)}
    categories = np.array([numbers.get(ticket.category, -1) for ticket in tickets], np.int32)
    chosen = even_sample(categories, _MOST_LEARNED, seed=0)
    texts = [gist(normalise(tickets[number].question)) for number in chosen.tolist()]
    return corpus.with_rows(Batch(texts), categories[chosen], categories[chosen])


def link(
    tickets: Sequence[Ticket], corpus: Corpus, encoder: Encoder, lenders: list[Encodings]
) -> tuple[Corpus, dict[str, Floats]]:
    """The tickets that are phrasings of a stored answer, and by id the vectors of those that fit none.

    What it encodes is added to `lenders`.
    """
    texts = [gist(normalise(ticket.question)) for ticket in tickets]
    rows = even_sample(corpus.answers, _MOST_ANCHORS, seed=0)
    stored = corpus.questions.take(rows)
    stored_keys = set(map(verbatim_key, corpus.questions.texts))
    # A question that a thousand people asked in the same words counts once.
    distinct = {verbatim_key(text): number for number, text in reversed(list(enumerate(texts))) if text}
    numbers = np.array(sorted(number for key, number in distinct.items() if key not in stored_keys), int)
    asked = Batch([texts[number] for number in numbers.tolist()])
    if not len(asked):
        return corpus.take(numbers), {}
    lenders += [Encodings.of(batch.texts, encoder, lenders=lenders) for batch in (stored, asked)]
    anchors, vectors = sentences = [encodings.sentences() for encodings in lenders[-2:]]
    if corpus.language != "en":
        ngrams = Ngrams.fit(stored.words + asked.words)
        anchors, vectors = (
            np.hstack([dense, ngrams.sketch(batch.words)]) * np.float32(0.5**0.5)
            for dense, batch in zip(sentences, (stored, asked), strict=True)
        )

    with progress.task("Linking tickets to answers"):
        answers, labels = np.unique(corpus.answers[rows], return_inverse=True)
        floor = _LEAST_SIMILARITY[corpus.language]
        closeness = _nearest(vectors, anchors, 1)[1][:, 0]
        near = np.argsort(-closeness, kind="stable")[: min(_MOST_IN_GRAPH, (closeness >= floor - 0.2).sum())]
        replies = [tickets[number].reply for number in numbers[near].tolist()]
        found, strength, share = _spread(anchors, labels, vectors[near])
        named, agreement = _by_reply(
            replies, [corpus.answer_texts[answer] for answer in answers], found, encoder
        )
        found = np.where(named >= 0, named, found)
        similarity = _similarity_to(vectors[near], found, anchors, labels)
        sure = (share >= _LEAST_SHARE) & (similarity >= floor) & (agreement > _REPLY_DIFFERS)
        sure |= (named >= 0) & (similarity >= floor - 0.2)

    chosen = _strongest(np.where(sure, found, -1), strength + (named >= 0))
    first_rows = rows[np.unique(labels, return_index=True)[1]][found[chosen]]
    phrasings = corpus.with_rows(
        asked.take(near[chosen]), corpus.answers[first_rows], corpus.categories[first_rows]
    )
    left = np.setdiff1d(np.arange(len(asked)), near[sure])
    by_key = {verbatim_key(asked.texts[place]): sentences[1][place] for place in left.tolist()}
    keys = map(verbatim_key, texts)
    return phrasings, {
        ticket.id: by_key[key] for ticket, key in zip(tickets, keys, strict=True) if key in by_key
    }


def _nearest(vectors: Floats, among: Floats, count: int) -> tuple[Ints, Floats]:
    """For each vector, the places of the most similar ones `among`, in no order, and the similarities."""
    places, values = np.zeros((len(vectors), count), int), np.zeros((len(vectors), count), np.float32)
    for start in range(0, len(vectors), _AT_ONCE):
        at = slice(start, start + _AT_ONCE)
        similarities = vectors[at] @ among.T
        places[at] = np.argpartition(similarities, -count, axis=1)[:, -count:]
        values[at] = np.take_along_axis(similarities, places[at], axis=1)
    return places, values


def _spread(anchors: Floats, labels: Ints, vectors: Floats) -> tuple[Ints, Floats, Floats]:
    """For each vector: the label that reaches it most, how strongly, and that label's share of the whole."""
    nodes = np.vstack([anchors, vectors])
    places, similarities = _nearest(nodes, nodes, min(_NEIGHBOURS + 1, len(nodes)))
    sources = np.arange(len(nodes)).repeat(places.shape[1])
    weights = similarities.ravel().clip(0) ** 3 * (sources != places.ravel())
    graph = sparse.csr_array((weights, (sources, places.ravel())), shape=(len(nodes), len(nodes)))
    graph = graph + graph.T
    scale = sparse.diags_array(1 / np.sqrt(graph.sum(axis=1) + np.float32(1e-9)))
    graph = _SPREAD * (scale @ graph @ scale)

    found, strength, total = np.zeros(len(vectors), int), np.zeros(len(vectors)), np.full(len(vectors), 1e-12)
    for start in range(0, labels.max() + 1, _AT_ONCE // 4):
        seeds = np.zeros((len(nodes), min(_AT_ONCE // 4, labels.max() + 1 - start)), np.float32)
        seeds[: len(labels)] = labels[:, None] == start + np.arange(seeds.shape[1])
        reach = seeds
        for _ in range(_STEPS):
            reach = graph @ reach + seeds
        # An answer in a crowded place would otherwise take its neighbours' tickets.
        reach = reach[len(anchors) :] / np.sqrt(reach[len(anchors) :].sum(axis=0) + 1e-9)
        found = np.where(reach.max(axis=1) > strength, start + reach.argmax(axis=1), found)
        strength, total = np.maximum(strength, reach.max(axis=1)), total + reach.sum(axis=1)
    return found, strength, strength / total


def _by_reply(
    replies: list[str | None], answers: list[str], found: Ints, encoder: Encoder
) -> tuple[Ints, Floats]:
    """The answer that each reply all but repeats, or -1; and how well it agrees with the one `found`."""
    named, agreement = np.full(len(replies), -1), np.ones(len(replies))
    has_text = np.array([bool(answer) for answer in answers])
    replied = np.flatnonzero([bool(reply) for reply in replies])
    if not len(replied) or not has_text.any():
        return named, agreement

    def encoded(texts: list[str]) -> Floats:
        distinct, places = np.unique([gist(text)[:400] for text in texts], return_inverse=True)
        return encoder.encode(distinct.tolist(), documents=True)[places]

    approved = encoded(answers) * has_text[:, None]
    written = encoded([normalise(plain_text(replies[place] or "")) for place in replied.tolist()])
    best, similarity = (column[:, 0] for column in _nearest(written, approved, 1))
    own = np.einsum("ij,ij->i", written, approved[found[replied]])
    named[replied] = np.where(
        similarity >= _REPLY_AGREES, np.where(own >= similarity - 0.02, found[replied], best), -1
    )
    # "Done, thanks for waiting" resembles no answer. Only a reply more like another one tells against.
    agreement[replied] = np.where(has_text[found[replied]] & (similarity >= 0.5), own, 1)
    return named, agreement


def _similarity_to(vectors: Floats, found: Ints, anchors: Floats, labels: Ints) -> Floats:
    """Each vector's similarity to the nearest anchor of the label found for it."""
    result = np.zeros(len(vectors), np.float32)
    for label in np.unique(found):
        result[found == label] = (vectors[found == label] @ anchors[labels == label].T).max(axis=1)
    return result


def _strongest(labels: Ints, strength: Floats) -> Ints:
    """The strongest few of each label, taken from the labels in turn."""
    order = np.lexsort((-strength, labels))
    order = order[labels[order] >= 0]
    turns = np.arange(len(order)) - labels[order].searchsorted(labels[order])
    kept = np.argsort(turns, kind="stable")[: min(_MOST_LEARNED, (turns < _MOST_AN_ANSWER).sum())]
    return np.sort(order[kept])
