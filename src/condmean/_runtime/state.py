"""Find the mutable objects that a cell can reach, and save and restore their contents."""

from __future__ import annotations

import gc
import pickle
import random
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, is_dataclass
from enum import Enum
from functools import cache, partial
from numbers import Number
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    NoneType,
)

import numpy as np

from condmean._runtime.runner import Namespace

PAGE_MODULE_NAME = "__main__"

_IMMUTABLE_TYPES = (Number, str, bytes, range, slice, NoneType, CodeType, ModuleType, Enum)
_IMMUTABLE_NUMPY_TYPES = (np.generic, np.dtype, np.ufunc, type(np.sum))
# Finite chains, vectors and matrices hold no function, and a page may have thousands of them.
_IMMUTABLE_LIBRARY_MODULES = ("condmean.markov.chain", "condmean.markov.arrays")
_WRAPPER_TYPES = (tuple, frozenset, partial, MethodType, BuiltinFunctionType)


@dataclass
class Reachable:
    """What some values refer to, directly or indirectly."""

    objects: dict[int, object] = field(default_factory=dict)  # mutable objects by id
    names: set[str] = field(default_factory=set)  # global names that the page's functions use


def find_reachable(values: Iterable[object], namespace: Namespace) -> Reachable:
    """Search from ``values`` through containers, attributes, closures and functions' globals.

    Examples
    --------
    >>> namespace = {"__name__": "__main__"}
    >>> exec("seen = []\\ndef visit(x): seen.append(x)", namespace)
    >>> list(find_reachable([namespace["visit"]], namespace).objects.values())
    [[]]
    """
    reachable = Reachable()
    visited: dict[int, object] = {id(namespace): namespace}
    pending = list(values)
    while pending:
        value = pending.pop()
        value_type: type = type(value)
        if id(value) in visited or _is_immutable_type(value_type):
            continue
        visited[id(value)] = value  # the reference keeps the id from being reused
        if isinstance(value, FunctionType) and value.__globals__ is namespace:
            names = _find_global_names(value.__code__) & namespace.keys()
            reachable.names |= names
            pending += [namespace[name] for name in names]
        if _is_mutable(value):
            reachable.objects[id(value)] = value
        children = _list_children(value)
        # One test for each type, not for each element, keeps a long list of numbers cheap.
        if not all(map(_is_immutable_type, set(map(type, children)))):
            pending += children
    return reachable


class Snapshot:
    """The bindings of a namespace, and the contents of some objects, before a cell runs."""

    def __init__(self, namespace: Namespace, objects: Iterable[object]) -> None:
        self.bindings = dict(namespace)
        self._namespace = namespace
        self._contents = [(value, _copy_contents(value)) for value in objects]
        self._global_random_state = _get_global_random_state()

    def is_restorable(self) -> bool:
        """Return false if an object has changed that ``restore`` cannot set, such as a deque."""
        for value, contents in self._contents:
            if not _has_setter(value) and (contents is None or contents != _copy_contents(value)):
                return False
        return True

    def has_global_random_state_changed(self) -> bool:
        """Return whether the functions of ``random`` or ``np.random`` have been used since."""
        return self._global_random_state != _get_global_random_state()

    def discard_unchanged_arrays(self) -> None:
        """Free the copies of the arrays that still have their saved contents."""
        self._contents = [
            (value, contents)
            for value, contents in self._contents
            if not _is_unchanged_array(value, contents)
        ]

    def restore(self) -> None:
        """Put the saved bindings and contents back, in place."""
        self._namespace.clear()  # the page's functions refer to this very dictionary
        self._namespace.update(self.bindings)
        for value, contents in self._contents:
            if _has_setter(value):
                _set_contents(value, contents)
        python_state, numpy_state = self._global_random_state
        random.setstate(pickle.loads(python_state))
        np.random.set_state(pickle.loads(numpy_state))


@cache
def _is_immutable_type(value_type: type) -> bool:
    """Return whether instances of ``value_type`` are constants that refer to nothing mutable."""
    if issubclass(value_type, _IMMUTABLE_TYPES + _IMMUTABLE_NUMPY_TYPES):
        return True
    if value_type.__module__ in _IMMUTABLE_LIBRARY_MODULES:
        return True
    sympy_basic = sys.modules.get("sympy.core.basic")
    return sympy_basic is not None and issubclass(value_type, sympy_basic.Basic)


def _is_library_object(value: object) -> bool:
    """Return whether ``value`` is one of condmean's objects, which change only private caches."""
    is_container = isinstance(value, list | dict | set | tuple | np.ndarray | Iterator)
    return type(value).__module__.startswith("condmean.") and not is_container


def _is_page_object(value: object) -> bool:
    """Return whether a cell defined the class of ``value``."""
    return type(value).__module__ == PAGE_MODULE_NAME


def _is_mutable(value: object) -> bool:
    """Return whether a cell can change ``value`` itself, as opposed to its children."""
    if isinstance(value, np.ndarray):
        return value.flags.writeable
    if isinstance(value, (FunctionType, type, *_WRAPPER_TYPES)) or _is_library_object(value):
        return False
    if _is_page_object(value) and hasattr(value, "__dict__"):
        return isinstance(value, list | dict | set)  # otherwise its state is its __dict__
    return True


def _list_children(value: object) -> list[object]:
    """Return the objects that a cell can reach from ``value`` in one step."""
    if isinstance(value, FunctionType):
        closure = value.__closure__ or ()
        if value.__globals__.get("__name__") == PAGE_MODULE_NAME:
            return [*closure, value.__defaults__]
        return list(filter(callable, gc.get_referents(*closure)))  # it may wrap a cell's function
    if isinstance(value, type):
        is_page_class = value.__module__ == PAGE_MODULE_NAME
        return [*_list_class_attributes(value), *value.__bases__] if is_page_class else []
    if isinstance(value, np.ndarray):
        return [value.base, *value.flat] if value.dtype == object else [value.base]
    if isinstance(value, np.random.Generator):
        return []
    if _is_library_object(value):
        return _list_library_attributes(value)
    if _is_page_object(value) and hasattr(value, "__dict__"):
        return [vars(value), *gc.get_referents(value)]
    if type(value).__module__.startswith(("matplotlib.", "sympy.")):
        return []
    return gc.get_referents(value)


def _list_class_attributes(page_class: type) -> list[object]:
    """Return the methods of a class, and its attributes that Python did not add."""
    attributes = vars(page_class).items()
    return [
        value
        for name, value in attributes
        if isinstance(value, FunctionType) or not name.startswith("_")
    ]


def _list_library_attributes(value: object) -> list[object]:
    """Return the functions that a library object was given and, of a result, its fields."""
    state = object.__getstate__(value)
    attributes = []
    for mapping in state if isinstance(state, tuple) else [state]:  # a tuple if it has slots
        if isinstance(mapping, dict):
            for name, attribute in mapping.items():
                is_field = is_dataclass(value) and not name.startswith("_")
                if is_field or callable(attribute) or _is_library_object(attribute):
                    attributes.append(attribute)
    return attributes


def _find_global_names(code: CodeType) -> set[str]:
    """Return the names in ``code`` and its nested functions, attribute names included."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _find_global_names(constant)
    return names


def _has_setter(value: object) -> bool:
    """Return whether ``_set_contents`` supports ``value``."""
    return isinstance(value, list | dict | set | np.ndarray | np.random.Generator | CellType)


def _copy_contents(value: object) -> object:
    """Return a shallow copy of the contents of ``value``, or else its pickle, or else None."""
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, CellType):
        return gc.get_referents(value)  # empty if the closure's variable is unbound
    if isinstance(value, np.ndarray):
        return value.copy()
    for container_type in (list, dict, set):
        if isinstance(value, container_type):
            return container_type(value)
    try:
        return pickle.dumps(value)
    except Exception:  # a class may raise anything to refuse pickling
        return None


def _set_contents(value: object, contents: object) -> None:
    """Give ``value`` the ``contents`` that ``_copy_contents`` returned for it."""
    match value, contents:
        case np.random.Generator() as generator, dict(state):
            generator.bit_generator.state = state
        case CellType() as cell, [cell_contents]:
            cell.cell_contents = cell_contents
        case np.ndarray() as array, np.ndarray() as copy:
            if array.flags.writeable and array.shape == copy.shape:
                array[...] = copy
        case list() as items, list(saved_items):
            items[:] = saved_items
        case (dict() | set()) as container, (dict() | set()) as saved:
            container.clear()
            container.update(saved)


def _is_unchanged_array(value: object, contents: object) -> bool:
    """Return whether ``value`` and ``contents`` are arrays with the same bytes."""
    if isinstance(value, np.ndarray) and isinstance(contents, np.ndarray):
        return value.tobytes() == contents.tobytes()
    return False


def _get_global_random_state() -> tuple[bytes, bytes]:
    """Return the pickled states of Python's and numpy's global random generators."""
    return pickle.dumps(random.getstate()), pickle.dumps(np.random.get_state())
