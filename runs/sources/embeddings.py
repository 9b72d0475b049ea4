"""Sentence embeddings on the CPU, from a 23 MB model that is downloaded once."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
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
_loading = threading.Lock()


def embed(texts: Sequence[str], max_tokens: int = MAX_TOKENS) -> "np.ndarray":
    """One row of unit length for each text. A row never depends on the other texts."""
    import numpy as np
    from tokenizers import Truncation

    tokenizer, session = load_model()
    truncation = Truncation(max_tokens)
    encoded = [tokenizer.encode(text[:MAX_CHARACTERS], truncation=truncation).ids for text in texts]
    vectors = np.zeros((len(texts), DIMENSIONS), np.float32)

    # One text at a time: the model quantizes over a whole batch, so a batch would change each text's vector.
    def fill(row: int) -> None:
        ids = np.array([encoded[row]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors[row] = session.run(None, inputs)[0][0].mean(axis=0)

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(fill, range(len(texts))))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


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
    options.intra_op_num_threads = 1  # A text for each core is faster than all cores on one short text.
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
