"""Compilation, with a cache that is safe to share between jobs and machines."""

import hashlib
import inspect
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock

from sparsenmf.solvers.registry import Options

Kernel = Callable[..., Any]  # numba checks the arguments when it compiles
_CONFIG: Any = numba.config  # its settings appear only at run time
CPU_FEATURES: str = _CONFIG.CPU_FEATURES or binding.get_host_cpu_features().flatten()

# Kernels never allocate, so they can do without reference counts in their inner loops.
_OPTIONS: Options = {"nogil": True, "error_model": "numpy", "_nrt": False}
_ALLOCATING = _OPTIONS | {"_nrt": True, "fastmath": {"reassoc", "contract"}}


def cache_key(source_folder: Path) -> str:
    """Digest what machine code depends on: numba itself misses helpers in other files."""
    cpu = _CONFIG.CPU_NAME or binding.get_host_cpu_name()
    digest = hashlib.sha256(f"{sys.version} {numba.__version__} {cpu} {CPU_FEATURES}".encode())
    for folder in (Path(__file__).parent, source_folder):
        for source in sorted(folder.glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _cache_folder(source_folder: Path) -> Path | None:
    """Return the folder for compiled kernels, or None if it cannot be written."""
    root = os.environ.get("SPARSENMF_CACHE") or platformdirs.user_cache_dir("sparsenmf")
    folder = Path(root) / cache_key(source_folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@cache
def _lock(folder: Path, _process: int) -> FileLock:
    """Return the cache's lock, which is re-entrant in a process and is not inherited by a fork."""
    # A soft lock would outlive a job that the scheduler kills, and the next would wait for ever.
    return FileLock(folder / "lock", fallback_to_soft=False)


def kernel(function: Callable[..., object], options: Options = _OPTIONS) -> Kernel:
    """Compile `function` on first use, once for all the processes that share the cache."""
    dispatcher: Any = numba.njit(**options)(function)
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    if folder is None:
        return dispatcher

    users_folder = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = str(folder)
    with suppress(RuntimeError):  # numba found nowhere to write after all
        dispatcher.enable_caching()
    _CONFIG.CACHE_DIR = users_folder
    compile_unlocked = dispatcher.compile

    def compile_locked(signature: object) -> object:
        try:
            # numba's lock comes first, or two threads could each wait for the other.
            with global_compiler_lock, _lock(folder, os.getpid()):
                try:
                    return compile_unlocked(signature)
                except (pickle.UnpicklingError, EOFError):  # a kill or a full disk cut a file short
                    dispatcher._cache.flush()
                    return compile_unlocked(signature)
        except OSError:  # a full disk, or a file system without locks
            dispatcher._cache.disable()
            return compile_unlocked(signature)

    dispatcher.compile = compile_locked
    return dispatcher


def allocating_kernel(function: Callable[..., object]) -> Kernel:
    """Compile a kernel that may allocate, which keeps the code for small problems readable."""
    return kernel(function, _ALLOCATING)


def helper(function: Callable[..., object]) -> Kernel:
    """Compile a function that only allocating kernels call."""
    options: Options = _ALLOCATING | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(**options)(function)


def inlined(function: Callable[..., object]) -> Kernel:
    """Compile a helper into its callers, so that constant arguments fold away."""
    options: Options = _OPTIONS | dict.fromkeys(
        ("forceinline", "no_cpython_wrapper", "no_cfunc_wrapper"), True
    )
    return numba.njit(**options)(function)
