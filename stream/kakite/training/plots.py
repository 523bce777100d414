"""The report's three plots, as markup that needs no script."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import cycle

from kakite.training.evaluation import Figures

_COLOURS = ("#d1495b", "#00798c", "#e0982b", "#6a4c93", "#3f8f4f", "#30548c", "#8d6e63", "#777")
_LEFT, _TOP, _SIDE = 46, 10, 260
_TICKS = 5

Point = tuple[float, float]


def reliability_plot(figures: Figures) -> str:
    classes, bins = list(figures.by_class), figures.reliability
    about = classes[0] if len(classes) == 2 else "the most probable class"
    most = max(each.texts for each in bins)
    marks = [
        _line([(0, 0), (1, 1)], 'class="guide"'),
        _line([(each.confidence, each.observed) for each in bins], 'stroke="#30548c"'),
        *(
            _dot(
                (x.confidence, x.observed),
                2 + 6 * (x.texts / most) ** 0.5,
                "#30548c",
                f"{x.texts:,} texts",
            )
            for x in bins
        ),
    ]
    return _plot(marks, f"probability of {about}", "how often it is true", right=1)


def precision_plot(figures: Figures) -> str:
    ends = [own.curve[-1][0] for own in figures.by_class.values() if own.curve]
    right = next(limit for limit in (0.25, 0.5, 1) if limit >= max(ends, default=0))
    targets = sorted({own.target for own in figures.by_class.values()})
    marks = [_line([(0, target), (1, target)], 'class="guide"') for target in targets]
    legend = ""
    for (name, own), colour in zip(figures.by_class.items(), cycle(_COLOURS)):
        if own.curve:
            marks.append(_line([(x / right, y) for x, y in own.curve], f'stroke="{colour}"'))
            legend += f'<span><i style="background:{colour}"></i>{escape(name)}</span> '
        if own.curve and own.precision:
            marks.append(_dot((own.given / right, own.precision.value), 4.5, colour, name))
    plot = _plot(marks, "share of all texts given the label", "precision", right)
    return f'{plot}<p class="legend">{legend}</p>'


def confusion_plot(figures: Figures) -> str:
    names = [escape(name).replace("_", "_<wbr>") for name in figures.by_class]
    rows = ["<tr><td></td>" + "".join(f"<th>{name}</th>" for name in names) + "</tr>"]
    for name, counts in zip(names, figures.confusion, strict=True):
        cells = "".join(_cell(count, sum(counts)) for count in counts)
        rows.append(f"<tr><th>{name}</th>{cells}</tr>")
    return f'<div class="wide"><table class="confusion">{"".join(rows)}</table></div>'


def _cell(count: int, total: int) -> str:
    part = count / max(total, 1)
    style = f"background:rgba(48,84,140,{part:.2f});color:{'#fff' if part > 0.6 else 'inherit'}"
    return f'<td style="{style}" title="{count:,} texts">{part:.0%}</td>'


def _plot(marks: Sequence[str], across: str, up: str, right: float) -> str:
    """A unit square whose right edge stands for `right`."""
    frame = []
    for step in (tick / _TICKS for tick in range(_TICKS + 1)):
        x, y = _place((step, step))
        frame += [
            _line([(step, 0), (step, 1)], 'class="grid"'),
            _line([(0, step), (1, step)], 'class="grid"'),
            f'<text x="{x}" y="{_TOP + _SIDE + 16}">{step * right:.0%}</text>',
            f'<text x="{_LEFT - 17}" y="{y + 4}">{step:.0%}</text>',
        ]
    x, y = _place((0.5, 0.5))
    frame += [
        f'<text x="{x}" y="{_TOP + _SIDE + 34}">{escape(across)}</text>',
        f'<text transform="translate(9 {y}) rotate(-90)">{escape(up)}</text>',
    ]
    label = escape(f"{up} against {across}")
    box = f"0 0 {_LEFT + _SIDE + 18} {_TOP + _SIDE + 42}"
    return f'<svg viewBox="{box}" role="img" aria-label="{label}">{"".join([*frame, *marks])}</svg>'


def _line(points: Iterable[Point], style: str) -> str:
    path = " ".join(f"{x},{y}" for x, y in map(_place, points))
    return f'<polyline points="{path}" {style}/>'


def _dot(point: Point, radius: float, colour: str, title: str) -> str:
    x, y = _place(point)
    shape = f'cx="{x}" cy="{y}" r="{radius:.1f}" fill="{colour}"'
    return f"<circle {shape}><title>{escape(title)}</title></circle>"


def _place(point: Point) -> Point:
    return round(_LEFT + point[0] * _SIDE, 1), round(_TOP + (1 - point[1]) * _SIDE, 1)
