"""A settings class as a click command."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic import Field, SecretStr
from pydantic.fields import FieldInfo

from kakite import progress
from kakite.cli.logs import LogSettings, start_logging
from kakite.cli.sources import PREFIX, as_variable, from_environment, from_toml
from kakite.kafka.client.settings import ConnectionSettings
from kakite.records.registry.settings import RegistrySettings
from kakite.settings import Separator, Settings, flag, refuse_unknown

S = TypeVar("S", bound=Settings)

ARGUMENTS = "files"
_METAVARS = {int: "N", float: "X", Path: "PATH"}


class CommonSettings(LogSettings):
    config: Path | None = Field(None, description="A TOML file of settings.")


# Settings that help and the manual list apart, after a command's own.
SHARED: dict[str, type[Settings]] = {
    "Reaching Kafka": ConnectionSettings,
    "Reaching a schema registry": RegistrySettings,
    "Every command": CommonSettings,
}


class SettingsCommand(click.Command):
    """Takes its settings from flags, then from variables, then from a TOML file."""

    def __init__(self, settings: type[S], action: Callable[[S], None]) -> None:
        self.settings: type[Settings] = settings
        self.action: Callable[[Any], None] = action
        self.fields = settings.model_fields | CommonSettings.model_fields
        secrets = [name for name, field in self.fields.items() if is_secret(field)]
        super().__init__(
            action.__name__,
            params=[
                _parameter(name, self.fields[name]) for name in self.fields if name not in secrets
            ],
            help=action.__doc__,
            short_help=(action.__doc__ or "").partition("\n")[0],
            epilog=f"Each flag is also a variable, such as {PREFIX}LOG_LEVEL, and a key in the "
            "--config file."
            + f" Secrets have no flag: {', '.join(map(as_variable, secrets))}."
            * bool(secrets),
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        titles = {name: title for title, group in SHARED.items() for name in group.model_fields}
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in ("Options", *SHARED)}
        for param in self.get_params(ctx):
            if row := param.get_help_record(ctx):
                sections[titles.get(param.name or "", "Options")].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would keep the last value of a flag that is given twice."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and option.name in self.fields:
                raise click.UsageError(f"{option.opts[0]} can be given only once", ctx)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        flags = {name: value for name, value in ctx.params.items() if value not in (None, ())}
        variables = from_environment()
        config = flags.get("config") or variables.get("config")
        path = Path(config) if config else None
        table = from_toml(path) if path else {}
        # One file or environment may serve several commands, so only what none has is unknown.
        if (variables.keys() | table.keys()) - self.fields.keys():
            known = {name for command in all_commands(ctx) for name in command.fields}
            refuse_unknown(variables, known, " in the environment", as_variable)
            refuse_unknown(table, known, f" in {path}")
        values = table | {name: self._split(name, text) for name, text in variables.items()} | flags
        start_logging(_pick(CommonSettings, values))
        progress.WANTED.set(True)
        self.action(_pick(self.settings, values))

    def _split(self, name: str, text: str) -> object:
        if name in self.fields and repeats(self.fields[name]):
            parts = [part.strip() for part in text.split(separator(self.fields[name]))]
            # A separator at the end is harmless, but separators alone must not unset anything.
            return [part for part in parts if part] or parts
        return text


def command(settings: type[S]) -> Callable[[Callable[[S], None]], SettingsCommand]:
    """Make a command of a function. Its name and docstring are the command's."""
    return lambda action: SettingsCommand(settings, action)


def keywords(settings: Settings, *but: str) -> dict[str, Any]:
    """What was given, as a function of the library takes it. No files are standard input."""
    given = settings.model_fields_set.union([ARGUMENTS]).difference(but)
    return {name: getattr(settings, name) for name in given}


def tell(message: str) -> None:
    click.echo(message, err=True)


def all_commands(ctx: click.Context) -> Iterator[SettingsCommand]:
    group = ctx.find_root().command
    assert isinstance(group, click.Group)
    for name in group.list_commands(ctx):
        if isinstance(found := group.get_command(ctx, name), SettingsCommand):
            yield found


def repeats(field: FieldInfo) -> bool:
    return get_origin(field.annotation) is tuple


def separator(field: FieldInfo) -> str:
    return next((each.mark for each in field.metadata if isinstance(each, Separator)), ",")


def is_secret(field: FieldInfo) -> bool:
    """A secret gets no flag, since any user of a host can read a command line."""
    return SecretStr in _types(field.annotation)


def choices(field: FieldInfo) -> list[str]:
    literals = [kind for kind in _types(field.annotation) if get_origin(kind) is Literal]
    return [str(choice) for literal in literals for choice in get_args(literal)]


def shown_default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default is None or field.default is False:
        return ""
    return ",".join(map(str, field.default)) if repeats(field) else str(field.default)


def _pick(kind: type[S], values: dict[str, object]) -> S:
    return kind.check({name: values[name] for name in values.keys() & kind.model_fields})


def _types(annotation: object) -> list[object]:
    """An annotation and every type inside it."""
    return [annotation, *(kind for inner in get_args(annotation) for kind in _types(inner))]


def _parameter(name: str, field: FieldInfo) -> click.Parameter:
    if name == ARGUMENTS:
        return click.Argument([name], nargs=-1)
    notes = [note for note in (shown_default(field), "repeats" * repeats(field)) if note]
    described = (field.description or "").replace("`", "") + f"  [{'; '.join(notes)}]" * bool(notes)
    if field.annotation is bool:
        spelling = flag(name) + f"/{flag('no_' + name)}" * (field.default is True)
        return click.Option([spelling], is_flag=True, default=None, help=described)
    kinds = [metavar for kind, metavar in _METAVARS.items() if kind in _types(field.annotation)]
    metavar = "|".join(choices(field) + kinds) or "TEXT"
    return click.Option([flag(name)], multiple=repeats(field), metavar=metavar, help=described)
