"""Sentence embeddings on the CPU, from a 23 MB model that is downloaded once."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from runs.refusal import Refusal

if TYPE_CHECKING:
    import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx"
DIMENSIONS = 384
MAX_TOKENS = 256
MAX_CHARACTERS = 8 * MAX_TOKENS
BATCH_TOKENS = 192
WORTH_BATCHING = 500
_loading = threading.Lock()


def embed(texts: Sequence[str], max_tokens: int = MAX_TOKENS) -> "np.ndarray":
    """One row of unit length for each text."""
    import numpy as np
    from tokenizers import Truncation

    tokenizer, session = load_model()
    truncation = Truncation(max_tokens)
    encoded = [tokenizer.encode(text[:MAX_CHARACTERS], truncation=truncation).ids for text in texts]
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)

    def fill(rows: list[int]) -> None:
        ids = np.array([encoded[row] for row in rows], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors[rows] = session.run(None, inputs)[0].mean(axis=1)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(fill, _batches(encoded)))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _batches(encoded: list[list[int]]) -> Iterator[list[int]]:
    """Texts of one length, so that nothing is padded; the longest first, so that the threads finish together.

    The model rounds to 8 bits over a whole batch, so a text's vector depends a little on its company. That is worth
    the time saved only when there are many.
    """
    rows = sorted(range(len(encoded)), key=lambda row: (-len(encoded[row]), encoded[row]))
    for length, group in groupby(rows, key=lambda row: len(encoded[row])):
        alike, size = list(group), max(BATCH_TOKENS // length, 1) if len(encoded) >= WORTH_BATCHING else 1
        yield from (alike[start : start + size] for start in range(0, len(alike), size))


def is_downloaded() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return all(isinstance(try_to_load_from_cache(MODEL, name), str) for name in (TOKENIZER, WEIGHTS))


def load_model() -> tuple[Any, Any]:
    with _loading:
        return _model()


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_model_file(TOKENIZER))
    tokenizer.padding = None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A batch for each core is faster than all cores on one small batch.
    return tokenizer.compile(), onnxruntime.InferenceSession(_model_file(WEIGHTS), options)


def _model_file(name: str) -> str:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, name), str):
        return cached
    try:
        get_hf_file_metadata(hf_hub_url(MODEL, name))  # Offline, this fails at once; a download retries for 23 s.
        return hf_hub_download(MODEL, name)
    except Exception as error:  # The hub passes on whatever its HTTP client raises.
        raise Refusal(
            "no_model",
            f"The embedding model {MODEL} could not be downloaded ({type(error).__name__}). "
            "Connect to huggingface.co once, or set HF_HOME to a cache that holds it.",
        ) from error
