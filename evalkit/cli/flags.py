"""The flags that commands share. Those of `evalkit.options` follow from their declarations."""

from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option
from typer.core import TyperCommand

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
Language = Annotated[Literal["en", "de", "zh"] | None, Option(help="Of the page's words.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Estimate calls, tokens and cost. Send and write nothing.")
]

_GIVEN = "evalkit.options"


def taking(options: str, only: str = "") -> type[TyperCommand]:
    """A command that also takes the flags of this class of options, or `only` those named.

    They are added when the command is used, so that `evalkit --help` need not load pydantic.
    """

    class Command(TyperCommand):
        _all: list[Any] | None

        @property
        def params(self) -> list[Any]:
            if self._all is None:  # Typer changes this list in place, so it is made once.
                self._all = [*self._own, *_flags(options, only)]
            return self._all

        @params.setter
        def params(self, own: list[Any]) -> None:
            self._own, self._all = own, None

    return Command


def given(context: typer.Context) -> dict[str, Any]:
    """The flags of `taking` that were given, as keywords."""
    return dict(context.meta.get(_GIVEN, {}))


@cache
def _flags(name: str, only: str) -> list[Any]:
    from pydantic import ValidationError

    from evalkit import options

    model: type[options.Declared] = getattr(options, name)

    def keep(context: typer.Context, flag: typer.CallbackParam, value: Any) -> None:
        if value in (None, False, [], ()) or flag.name is None:
            return
        try:
            checked = model(**{flag.name: value})
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input", "it").removeprefix("Value error, ")
            raise typer.BadParameter(f"{cause}, not {value}", param_hint=flag.opts[0]) from None
        context.meta.setdefault(_GIVEN, {})[flag.name] = getattr(checked, flag.name)

    def parameter(field: str, flag: options.Flag) -> Parameter:
        default = model.model_fields[field].default
        kind = bool if flag.metavar is None else list[str] if default == () else str
        option = Option(
            None,
            f"--{flag.name or field}".replace("_", "-"),
            metavar=flag.metavar,
            help=f"{flag.help[:-1]} (default {default})." if default else flag.help,
            expose_value=False,
            callback=keep,
        )
        return Parameter(field, Parameter.KEYWORD_ONLY, default=option, annotation=kind)

    def command() -> None:
        """The command with the flags in its signature, from which Typer makes options."""

    wanted = [
        parameter(*pair) for pair in model.flags().items() if not only or pair[0] in only.split()
    ]
    vars(command)["__signature__"] = Signature(wanted)
    app = typer.Typer(add_completion=False)
    app.command()(command)
    return typer.main.get_command(app).params


def one_judge(judges: list[str] | None) -> str | None:
    """The judge of a command that takes one. Repeating `--judge` would ask for a panel."""
    if judges and len(judges) > 1:
        raise typer.BadParameter("this command takes one judge, not a panel", param_hint="--judge")
    return judges[0] if judges else None
