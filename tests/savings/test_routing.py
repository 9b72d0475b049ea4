import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from runs.llm.prices import Usage, published
from runs.strategies.map_reduce.cascade import audit_size, draw
from runs.strategies.map_reduce.classifier import Field, cross_validate, predict, threshold
from runs.strategies.map_reduce.neighbours import Texts

HELD_OUT = st.lists(st.tuples(st.sampled_from([0.2, 0.5, 0.9, 1.0]), st.booleans(), st.integers(1, 200)), max_size=8)


@given(HELD_OUT, st.floats(0.5, 0.99))
def test_what_a_threshold_keeps_reaches_the_precision(groups, precision):
    confidence = np.array([sure for sure, _, count in groups for _ in range(count)])
    right = np.array([is_right for _, is_right, count in groups for _ in range(count)], bool)
    lowest, stricter = threshold(confidence, right, precision), threshold(confidence, right, (1 + precision) / 2)
    assert lowest is None or right[confidence >= lowest].mean() >= precision
    assert stricter is None or stricter >= lowest


def test_labels_that_are_noise_earn_no_threshold():
    """A classifier would get these right if it were scored on what it had trained on."""
    random = np.random.default_rng(1)
    vectors = random.normal(size=(200, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    field = Field(np.zeros((2, 384), np.float32), random.integers(2, size=200))
    assert threshold(*cross_validate([field], Texts(np.arange(200).astype(str), vectors)), 0.9) is None


def test_a_word_tells_apart_values_that_the_embeddings_cannot():
    def texts(*written):
        return Texts(np.array(written, object), np.full((len(written), 4), 0.5, np.float32))

    field = Field(np.zeros((2, 4), np.float32), np.array([0, 1] * 3))
    examples = texts(*(f"{product} {fault}" for fault in ("fails", "is slow", "hangs") for product in ("Zorp", "Quix")))
    assert predict([field], examples, texts("quix broke", "my zorps", "?!")).choices[:2, 0].tolist() == [1, 0]


@given(st.lists(st.text("ab é\n", max_size=6), unique=True, max_size=30), st.integers(0, 30))
def test_a_draw_depends_on_the_texts_and_not_on_their_order(texts, count):
    def drawn(ordered):
        return {ordered[position] for position in draw(dict(enumerate(ordered)), count, "sample")}

    assert drawn(texts) == drawn(texts[::-1])
    assert len(drawn(texts)) == min(count, len(texts))


@given(st.integers(1, 10**6))
def test_an_audit_is_small_and_never_empty(kept):
    assert 1 <= audit_size(kept) <= max(10, kept // 40)


@given(st.builds(Usage, *[st.integers(0, 150_000)] * 4))
def test_a_batch_costs_half_and_stays_within_its_hold(usage):
    model = published("claude-haiku-5-5")
    assert 0 <= 2 * model.in_batches().cost(usage) - model.cost(usage) <= 1
    assert model.in_batches().cost(usage) <= model.in_batches().most(usage.prompt, usage.output)
