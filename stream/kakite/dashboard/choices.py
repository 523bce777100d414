"""A question's audiences and field, among those that the records have."""

from dataclasses import asdict

from kakite.audiences.estimate.report import selections
from kakite.audiences.layout import Layout
from kakite.audiences.specs import Audience, read_audience, read_audiences
from kakite.dashboard.question import Question
from kakite.dashboard.rows import Json
from kakite.dashboard.settings import DashboardSettings
from kakite.errors import KakiteError
from kakite.records.labels import decades_of


class Choices:
    """`offered` are the audiences of `--audience`, and then the first attribute's classes."""

    def __init__(self, question: Question, settings: DashboardSettings, layout: Layout) -> None:
        self._layout = layout
        self._unknown_audience = False
        # Ages come last, whatever order the records' keys have been put in.
        self._classes = dict(sorted(layout.classes.items(), key=lambda x: bool(decades_of(x[1]))))
        attribute, names = next(iter(self._classes.items()))
        every_name = [name for each in layout.classes.values() for name in each]
        firsts = [x if every_name.count(x) == 1 else f"{attribute}={x}" for x in names]
        self.everyone = ",".join(firsts)
        self.offered: list[Audience] = []
        for audience in read_audiences([*settings.audience, *firsts], layout.classes):
            if all(audience.classes != each.classes for each in self.offered):
                self.offered.append(audience)
        self.own = self._read(question.audience) or self.offered[0]
        self.versus = self._read(question.versus)
        self.by = question.by if question.by in settings.by else next(iter(settings.by), None)

    def describe(self) -> Json:
        return {
            "classes": self._classes,
            "everyone": self.everyone,
            "offered": [asdict(each) for each in self.offered],
            "audience": asdict(self.own),
            "versus": self.versus and asdict(self.versus),
            "unknown_audience": self._unknown_audience,
            "by": self.by,
        }

    def _read(self, spec: str | None) -> Audience | None:
        if spec is None:
            return None
        try:
            selections([spec], self._layout)
        except KakiteError:
            self._unknown_audience = True
            return None
        return read_audience(spec, self._layout.classes)
