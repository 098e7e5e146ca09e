"""The work that a guest's browser does."""

import hashlib
import itertools


def solve(challenge, zero_bits=None):
    """Returns a proof with exactly so many zero bits, by default as many as are asked for."""
    text, wanted = challenge["challenge"], zero_bits or challenge["difficulty"]

    def fits(nonce):
        digest = hashlib.sha256(f"{text}:{nonce}".encode()).digest()
        return 256 - int.from_bytes(digest, "big").bit_length() == wanted

    return {"challenge": text, "nonce": str(next(filter(fits, itertools.count())))}
