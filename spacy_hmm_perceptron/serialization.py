"""The envelope of every saved model, and checked access to the fields inside it.

Kernels check no bounds, so a model's `from_state` reads each field through the functions here.
"""

import gc
import hashlib
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import srsly

from .errors import UserError

FORMAT_VERSION = 6

type State = dict[str, Any]


class CorruptModelError(UserError):
    """The data is not what any release writes."""


class IncompatibleModelError(UserError):
    """The data is valid, but not for this component, its settings or this release."""


def serialize_state(factory: str, state: State, envelope_fields: Mapping = frozendict()) -> bytes:
    """Pack the `state` of a component made by `factory`, with the format version and a checksum."""
    data = srsly.msgpack_dumps({"factory": factory, "format": FORMAT_VERSION, **state})
    envelope = {"format": FORMAT_VERSION, "sha256": hashlib.sha256(data).digest(), "data": data}
    return srsly.msgpack_dumps({**envelope, **envelope_fields})


def deserialize_state[Result](
    saved: bytes, factory: str, restore: Callable[[State, int], Result], source: str
) -> Result:
    """Open an envelope, and call `restore` with its state and format version.

    RAISES (UserError): If the data is corrupt or incompatible. The message names `source`.
    """
    try:
        envelope = _unpack_map(saved)
        if "infix_finditer" in envelope:
            raise IncompatibleModelError(
                "it is one of spaCy's rule tokenizers. In config.cfg, under [nlp.tokenizer], set "
                '@tokenizers = "spacy.Tokenizer.v1"'
            )
        version = read_field(envelope, "format", int)
        if version > FORMAT_VERSION:
            raise IncompatibleModelError(
                f"it has format {version}, and this release reads formats up to {FORMAT_VERSION}. "
                "Upgrade spacy-hmm-perceptron"
            )
        validate_field(version >= 1, "format")
        data = read_field(envelope, "data", bytes)
        validate_field(hashlib.sha256(data).digest() == envelope.get("sha256"), "sha256")
        state = _unpack_map(data)
        # From format 3 on, the checksum covers a copy of the version.
        validate_field(state.get("format", min(version, 2)) == version, "format")
        if read_field(state, "factory", str) != factory:
            raise IncompatibleModelError(f"it was saved by {state['factory']!r}, not {factory!r}")
        return restore(state, version)
    except IncompatibleModelError as error:
        raise IncompatibleModelError(f"Cannot load {source}: {error}.") from None
    except UserError as error:
        raise CorruptModelError(
            f"Cannot load {source}: the model is corrupt ({error}). Copy or train it again."
        ) from None


class _CollectionPause:
    """Disables garbage collection while any thread is inside, and then restores its state.

    srsly's loader leaves the collector disabled if it fails, and otherwise enabled.
    """

    def __init__(self) -> None:
        self._lock, self._depth, self._was_enabled = threading.Lock(), 0, True

    def __enter__(self) -> None:
        with self._lock:
            self._was_enabled = self._was_enabled if self._depth else gc.isenabled()
            self._depth += 1
            gc.disable()

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._depth -= 1
            (gc.enable if self._was_enabled and not self._depth else gc.disable)()


PAUSE_GARBAGE_COLLECTION = _CollectionPause()


def _unpack_map(data: bytes) -> State:
    try:
        with PAUSE_GARBAGE_COLLECTION:
            state = srsly.msgpack_loads(data)
    except Exception as error:  # Invalid msgpack raises many types of exception.
        raise CorruptModelError("truncated, or not msgpack") from error
    if not isinstance(state, dict):
        raise CorruptModelError("not a msgpack map")
    return state


def validate_field(is_valid: object, key: str) -> None:
    """Raise a CorruptModelError that names the field `key`, unless it `is_valid`."""
    if not is_valid:
        raise CorruptModelError(f"invalid field {key!r}")


def read_field[Value](state: State, key: str, value_type: type[Value]) -> Value:
    """The value of a field, which must have exactly the type `value_type`."""
    validate_field(type(state.get(key)) is value_type, key)
    return state[key]


def read_string_list(state: State, key: str, *, distinct: bool = True) -> list[str]:
    """A field that is a list of strings."""
    strings = read_field(state, key, list)
    validate_field(set(map(type, strings)) <= {str}, key)
    validate_field(not distinct or len(set(strings)) == len(strings), key)
    return strings


def encode_array(array: np.ndarray, dtype: str) -> bytes:
    """The flattened array as bytes of a little-endian `dtype`, such as "<u4"."""
    return array.astype(dtype).tobytes()


def decode_array(state: State, key: str, dtype: str) -> np.ndarray:
    """A field written by `encode_array`, as a read-only flat array."""
    data = read_field(state, key, bytes)
    validate_field(len(data) % np.dtype(dtype).itemsize == 0, key)
    return np.frombuffer(data, dtype)


def decode_integers(state: State, key: str, dtype: str, low: int, high: int) -> np.ndarray:
    """A field written by `encode_array`, as int64 values that must be in [low, high)."""
    array = decode_array(state, key, dtype).astype(np.int64)
    if (invalid := array[(array < low) | (array >= high)]).size:
        raise CorruptModelError(f"field {key!r} must be in [{low}, {high}), got {invalid[0]}")
    return array
