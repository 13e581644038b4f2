"""From a dataclass of options to a function's keywords, its help, and a command's flags."""

import argparse
import inspect
from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any, ParamSpec, Protocol, TypeVar

from bc_core.checks import check_choice

Keywords = ParamSpec("Keywords")
Given = TypeVar("Given")
Result = TypeVar("Result")


class Values(Protocol):
    def check(self, name: str, value: Any, /) -> Any: ...
    def parse(self, text: str, /) -> Any: ...


@dataclass(frozen=True)
class OneOf:
    values: Collection[str]

    def check(self, name: str, value: Any) -> None:
        check_choice(name, value, self.values)

    def parse(self, text: str) -> str:
        if text not in self.values:
            raise argparse.ArgumentTypeError(f"must be one of {', '.join(self.values)}")
        return text


def option(
    default: Any, help: str, metavar: str = "", values: Values | None = None, **flag: Any
) -> Any:
    """A field. It is a flag too if it has a `metavar`, or more for argparse in `flag`."""
    if metavar:
        flag = {"metavar": metavar, "type": values.parse if values else None} | flag
    return field(default=default, metadata={"help": help, "values": values, "flag": flag})


def described(each: Field) -> str:
    is_told = each.default in (None, MISSING) or isinstance(each.default, bool)
    return each.metadata["help"] + ("" if is_told else f" ({each.default})")


def checked(options: Given) -> Given:
    """None stands for the default."""
    for each in fields(options):  # type: ignore[arg-type]
        if (value := getattr(options, each.name)) is None and each.default is not MISSING:
            setattr(options, each.name, each.default)
        elif values := each.metadata["values"]:
            values.check(each.name, value)
    return options


def parameters_help(kind: Any) -> str:
    by_name = {each.name: each for each in fields(kind)}
    lines = (
        f"    {name}: {described(by_name[name])}" for name in inspect.signature(kind).parameters
    )
    return "\n\nArguments:\n" + "\n".join(lines)


def takes(
    kind: Callable[Keywords, Given],
) -> Callable[[Callable[[Given], Result]], Callable[Keywords, Result]]:
    """Give a function of one dataclass that class's signature, for callers and type checkers."""

    def decorate(function: Callable[[Given], Result]) -> Callable[Keywords, Result]:
        returned = inspect.signature(function).return_annotation
        signature = inspect.signature(kind).replace(return_annotation=returned)

        def call(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Result:
            try:
                signature.bind(*arguments, **keywords)
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            return function(checked(kind(*arguments, **keywords)))

        call.__name__ = call.__qualname__ = function.__name__
        call.__module__, call.__doc__ = function.__module__, inspect.getdoc(function)
        call.__doc__ = f"{call.__doc__}{parameters_help(kind)}"
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate


def add_flags(parser: argparse.ArgumentParser, kind: Any, several: Collection[str] = ()) -> None:
    """A section for each class that defines some. Those named in `several` take a list."""
    by_name = {each.name: each for each in fields(kind)}
    for owner in reversed(kind.__mro__[:-1]):
        section = parser.add_argument_group(owner.__doc__.removesuffix(".").lower())
        for name in inspect.get_annotations(owner):
            if (each := by_name.get(name)) and (flag := each.metadata["flag"]):
                prefix = "--no-" if each.default is True else "--"
                more: dict[str, Any] = {"nargs": "+"} if name in several else {}
                spelled = prefix + name.replace("_", "-")
                section.add_argument(spelled, dest=name, help=described(each), **flag, **more)
