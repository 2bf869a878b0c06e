"""Objects as JSON and plain arrays, and back. Only classes in the registry are ever made.

Arrays, bags, dataclasses and estimators each become one record in a list, after the records that
they refer to. So an object that is used twice is stored once, and nothing can refer to itself.
"""

from dataclasses import MISSING, fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np

from mildm_core.bags import Bags
from mildm_core.storage.registry import from_stored, stored_class, stored_name, to_stored
from mildm_core.support.errors import DataError


def _is_learned(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


class Packer:
    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[np.ndarray] = []
        self._seen: dict[int, tuple[int, Any]] = {}  # holds each object, so no id is reused

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, list):
            return [self.pack(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.pack(list(value))}
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": {key: self.pack(item) for key, item in value.items()}}
        if id(value) not in self._seen:
            record = self._record(value)
            self._seen[id(value)] = len(self.records), value
            self.records.append(record)
        return {"record": self._seen[id(value)][0]}

    def _record(self, value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if isinstance(value, Bags):
            return {"bags": self.pack([value.instances, value.offsets])}
        if getattr(value, "format", None) == "csr":
            return {"csr": self.pack([value.data, value.indices, value.indptr, value.shape])}
        name = stored_name(type(value))
        if is_dataclass(value):
            state = {field.name: getattr(value, field.name) for field in fields(value)}
            return {"class": name, "fields": self.pack(to_stored(name, state))}
        if not hasattr(value, "get_params"):
            raise DataError(f"A file cannot hold a {name}: keep numbers, text and arrays instead.")
        learned = {key: item for key, item in vars(value).items() if _is_learned(key)}
        return {
            "class": name,
            "arguments": self.pack(to_stored(name, value.get_params(deep=False))),
            "learned": self.pack(to_stored(name, learned)),
        }


class Unpacker:
    """Raises an ordinary exception of some kind on whatever `Packer` did not write."""

    def __init__(self, records: list[Any], arrays: list[np.ndarray]) -> None:
        self._arrays = arrays
        self._objects: list[Any] = []
        for record in records:
            self._objects.append(self._object(record))

    def unpack(self, packed: Any) -> Any:
        match packed:
            case list():
                return [self.unpack(item) for item in packed]
            case {"float": text}:
                return float(text)
            case {"tuple": items}:
                return tuple(self.unpack(items))
            case {"dict": items}:
                return {key: self.unpack(item) for key, item in items.items()}
            case {"class": _}:  # a record in place, as a migration adds them
                return self._object(packed)
            case dict():
                return self._objects[packed["record"]]
        return packed

    def _object(self, record: dict[str, Any]) -> Any:
        if "array" in record:
            return self._arrays[record["array"]]
        if "bags" in record:
            bags = Bags(*self.unpack(record["bags"]))
            if bags.offsets[0] or bags.n_instances != bags.instances.shape[0]:
                raise ValueError("The bags do not cover their instances.")
            return bags
        if "csr" in record:
            from scipy import sparse

            *parts, shape = self.unpack(record["csr"])
            matrix = sparse.csr_array(tuple(parts), shape=shape)
            matrix.check_format(full_check=True)  # compiled code trusts the indices
            return matrix
        name = record["class"]
        kind = stored_class(name)
        if is_dataclass(kind):
            return _filled(kind, from_stored(name, self.unpack(record["fields"])))
        estimator = kind(**from_stored(name, self.unpack(record["arguments"])))
        learned = from_stored(name, self.unpack(record["learned"]))
        vars(estimator).update({key: item for key, item in learned.items() if _is_learned(key)})
        return estimator


def _filled(kind: Any, state: dict[str, Any]) -> Any:
    """Skips the constructor's checks: settings that name a removed plug-in must still open."""
    made = object.__new__(kind)
    for field in fields(kind):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        value = state[field.name] if default is MISSING else state.get(field.name, default)
        vars(made)[field.name] = value
    return made
