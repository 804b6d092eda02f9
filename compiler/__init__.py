"""byname compiles lists of names into C that tells a microcontroller which entry someone meant."""

from .api import build, evaluate, flash, load, targets, train_model, update, verify
from .catalog.readers import ReadOptions
from .core.changes import AddSynonym, ChangeError, Clear, DropChanges, Install, Put, Remove, RemoveSynonym, Uninstall
from .core.errors import BynameError
from .core.hypotheses import Hypothesis
from .core.options import ContextOptions, SeededTree, TfliteMicro
from .core.resolver import Only, Resolver
from .core.results import Answer, Candidate, Completions, Found, Status
from .train.recipe import Recipe

__all__ = [
    "AddSynonym",
    "Answer",
    "BynameError",
    "Candidate",
    "ChangeError",
    "Clear",
    "Completions",
    "ContextOptions",
    "DropChanges",
    "Found",
    "Hypothesis",
    "Install",
    "Only",
    "Put",
    "ReadOptions",
    "Recipe",
    "Remove",
    "RemoveSynonym",
    "Resolver",
    "SeededTree",
    "Status",
    "TfliteMicro",
    "Uninstall",
    "build",
    "evaluate",
    "flash",
    "load",
    "targets",
    "train_model",
    "update",
    "verify",
]
