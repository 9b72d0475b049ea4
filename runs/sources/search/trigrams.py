"""A small fingerprint of each document's three-byte runs, by which grep passes over most documents unread."""

import numpy as np

BITS = 13
BYTES = 2**BITS // 8


def trigram_bits(text: bytes) -> np.ndarray:
    data = np.frombuffer(text.lower(), np.uint8).astype(np.uint32)
    return ((data[:-2] << 16 | data[1:-1] << 8 | data[2:]) * np.uint32(2654435761)) >> (32 - BITS)


def fingerprint(text: bytes) -> np.ndarray:
    present = np.zeros(2**BITS, bool)
    present[trigram_bits(text)] = True
    return np.packbits(present, bitorder="little")


def may_contain(fingerprints: np.ndarray, literal: bytes) -> np.ndarray:
    """`fingerprints` has a column for each document."""
    bits = trigram_bits(literal)
    return (fingerprints[bits >> 3] & (1 << (bits & 7)).astype(np.uint8)[:, None]).all(axis=0)
