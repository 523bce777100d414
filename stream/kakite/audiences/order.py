"""The order of a result's groups."""

from collections.abc import Sequence

from kakite.audiences.estimate.result import Figure, Figures, Group, Size, mean_of
from kakite.errors import KakiteError

_STATUSES = ("ok", "few", "withheld")


def ordered(
    groups: Sequence[Group], sort: str, ascending: bool = False, mean_fields: Sequence[str] = ()
) -> list[Group]:
    """From the highest `sort`: `records`, `mean_age`, a class or audience, or `FIELD=` either.

    Groups with few records follow the solid ones, and the folded small groups come last.
    """

    def place(group: Group) -> tuple[bool, bool, int, float]:
        status, value = _key(group, sort, mean_fields)
        rank = (value or 0) * (1 if ascending else -1)
        return "folded" in group, value is None, _STATUSES.index(status), rank

    return sorted(groups, key=place)


def _key(group: Group, sort: str, mean_fields: Sequence[str]) -> tuple[str, float | None]:
    if sort == "records":
        return "ok", group["records"]
    choices: dict[str, tuple[Size, Figure | None]] = {}
    columns: list[tuple[str, Size, Figures]] = []
    for attribute, found in group["attributes"].items():
        for name, figures in found["classes"].items():
            columns += (name, found, figures), (f"{attribute}={name}", found, figures)
        if "mean_age" in found:
            choices["mean_age"] = found, found["mean_age"]
    columns += [(spec, found, found) for spec, found in group.get("audiences", {}).items()]
    for name, size, figures in columns:
        choices.setdefault(name, (size, figures["share"]))
        for field in mean_fields:
            choices.setdefault(f"{field}={name}", (size, mean_of(figures, field)[0]))
    if sort not in choices:
        names = ", ".join(f"'{name}'" for name in ("records", *choices) if "=" not in name)
        raise KakiteError(
            f"--sort takes {names}. A class or an --audience sorts by its share, "
            "and with a --mean-field before it, as in FIELD=CLASS, by its mean"
        )
    size, figure = choices[sort]
    return size["status"], None if figure is None else figure["value"]
