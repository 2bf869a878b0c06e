"""How a method or classifier describes itself to the window, the command line and the docs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from pkgutil import resolve_name
from typing import Any, Literal

from mildm_core.catalog.workloads import Size, Work, iterative
from mildm_core.support.errors import SettingsError
from mildm_core.target import TargetKind


@dataclass(frozen=True)
class Option:
    """One argument of an estimator's constructor that users may set.

    Attributes
    ----------
    default : the constructor's default. If that is None, `automatic` says what None does.
    minimum, maximum : inclusive bounds of a number.
    """

    name: str
    label: str
    help: str
    kind: Literal["int", "float", "choice"]
    default: Any = None
    minimum: float = 0
    maximum: float = inf
    choices: tuple[str, ...] = ()
    automatic: str = "automatic"

    def range_and_default(self) -> str:
        default = self.automatic if self.default is None else self.default
        choices = f"One of {', '.join(self.choices)}. " if self.choices else ""
        return f"{choices}Default: {default}."

    def parse(self, value: Any) -> Any:
        """The option's value from text or a number."""
        if value is None:
            return self.default
        if self.kind == "choice":
            for choice in self.choices:
                if choice.casefold() == str(value).strip().casefold():
                    return choice
            raise SettingsError(f"{self.name} must be {' or '.join(self.choices)}, not {value}.")
        whole = self.kind == "int"
        try:
            number = float(value)
        except TypeError, ValueError:
            number = inf
        if number < inf and self.minimum <= number <= self.maximum and not (whole and number % 1):
            return int(number) if whole else number
        upper = f" to {self.maximum:g}" if self.maximum < inf else ""
        kind = "a whole number" if whole else "a number"
        raise SettingsError(
            f"{self.name} must be {kind} from {self.minimum:g}{upper}, not {value}."
        )


@dataclass(frozen=True)
class Entry:
    """A method or a classifier.

    Attributes
    ----------
    summary : one plain line for someone who does not know the field.
    target : "module:Class", imported only when it is used.
    kind : a "mapping" is followed by a classifier, a "wrapper" takes one as its `classifier`
        argument, and a "learner" needs none.
    family : the heading it is listed under.
    workload : how its cost grows, for the estimate before a run.
    suits : the kinds of target that it can learn.
    regressor : "module:Class" for numbers, if `target` cannot learn them itself.
    shares_work : mappings with the same words here reuse each other's work within a fold.
    """

    name: str
    summary: str
    target: str
    kind: Literal["mapping", "wrapper", "learner", "classifier"]
    options: tuple[Option, ...] = ()
    family: str = "Plug-ins"
    citation: str = ""
    workload: Callable[[Size], Work] = iterative
    suits: tuple[TargetKind, ...] = ("classes",)
    shares_work: str = ""
    regressor: str = ""

    @property
    def uses_classifier(self) -> bool:
        return self.kind in ("mapping", "wrapper")

    @property
    def has_pool(self) -> bool:
        return self.kind == "mapping" and self.takes("pool_size")

    def takes(self, option: str) -> bool:
        return any(own.name == option for own in self.options)

    def arguments(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """This entry's share of `options`, where "entry.option" overrides a bare "option"."""
        given = {key.casefold(): value for key, value in options.items()}
        return {
            option.name: option.parse(given[key])
            for option in self.options
            for key in (option.name.casefold(), f"{self.name}.{option.name}".casefold())
            if key in given
        }

    def estimator_class(self, target: TargetKind = "classes") -> type:
        try:
            return resolve_name(
                self.regressor if target == "numbers" and self.regressor else self.target
            )
        except Exception as error:
            raise SettingsError(f"{self.name} could not be loaded: {error}") from error

    def build(self, options: Mapping[str, Any], target: TargetKind = "classes") -> Any:
        if target not in self.suits:
            raise SettingsError(f"{self.name} cannot learn labels that are {target}.")
        return self.estimator_class(target)(**self.arguments(options))
