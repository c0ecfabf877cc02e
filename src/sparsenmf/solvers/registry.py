"""The methods by name. This is light to import: a method is loaded when it is first run."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from sparsenmf.errors import unknown

if TYPE_CHECKING:
    from sparsenmf.solvers.base import Solver

Options = dict[str, Any]  # by name; each method has its own, and checks them
Function = str | Callable[..., Any]  # a user's own method: FILE.py:NAME, MODULE:NAME, or the object


class Method(NamedTuple):
    """A method's entry. `cluster_scaling` is given where the method fixes its factors' scale."""

    module: str
    solver: str
    title: str
    options: tuple[str, ...] = ()
    loss: str = "frobenius"
    cluster_scaling: str | None = None


METHODS = {
    "snmf_r": Method("snmf", "SnmfR", "SNMF/R", ("beta", "eta")),
    "snmf_l": Method("snmf", "SnmfL", "SNMF/L", ("alpha", "eta"), cluster_scaling="samples"),
    "anls": Method("snmf", "Anls", "NMF/ANLS"),
    "hals": Method("hals", "Hals", "HALS"),
    "mu": Method("multiplicative", "Mu", "Standard NMF"),
    "dur": Method("divergence", "Dur", "NMF/DUR", loss="kl"),
    "kl": Method("divergence", "Kl", "Accelerated KL", loss="kl"),
    "pgd": Method("pgd", "Pgd", "SNMF/PGD", ("s_h", "s_w"), cluster_scaling="samples"),
    "cnmf": Method("multiplicative", "Cnmf", "CNMF", ("alpha", "beta")),
    "gdcls": Method("multiplicative", "GdCls", "GD-CLS", ("beta",)),
    "lnmf": Method("divergence", "Lnmf", "LNMF", ("beta",), "kl", cluster_scaling="sum"),
    "snmf_liu": Method(
        "divergence", "SnmfLiu", "Liu's SNMF", ("beta",), "kl", cluster_scaling="sum"
    ),
    "budget": Method("budget", "Budget", "Budget", ("nonzero",)),
    "budget_kl": Method("budget_kl", "BudgetKl", "Budget, KL", ("nonzero",), "kl"),
}


def method_named(name: str) -> Method:
    """Return a method's entry, or refuse an unknown name."""
    if not isinstance(name, str) or name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def check_option_names(method: str, names: Iterable[str]) -> None:
    """Refuse an option that the method does not have."""
    known = method_named(method).options
    for name in names:
        if name not in known:
            raise unknown(f"option for {method}:", name, known)


def file_of(function: object) -> str | None:
    """Return the path in FILE.py:NAME, or None for any other function."""
    place = function.rpartition(":")[0] if isinstance(function, str) else ""
    return place if place.endswith(".py") else None


def function_title(function: Function) -> str:
    """Return a function's name as a page may show it, without its folder."""
    if isinstance(function, str):
        return PurePath(function).name
    return getattr(function, "__name__", type(function).__name__)


def solver_class(method: str) -> "type[Solver]":
    """Load a method's class."""
    entry = method_named(method)
    return getattr(import_module(f"sparsenmf.solvers.methods.{entry.module}"), entry.solver)
