// Drawing periods on a canvas.

import { GREY, OTHER, OWN, REASONS } from "./colours.js";
import { byId } from "./dom.js";
import { percent, periodName } from "./names.js";

const TICK_WIDTH = 130;
const CHANGES = {
  prior: { height: 0.02, pointStyle: "line", rotation: 90, borderColor: GREY, pointBorderWidth: 2 },
  domain: { height: 0.08, pointStyle: "rectRot", backgroundColor: "#d9822b" },
};

Object.assign(Chart.defaults, {
  animation: false,
  maintainAspectRatio: false,
  color: "#5d6880",
  borderColor: "#eceef2",
});
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

const points = (view, valueOf) =>
  view.periods.map((row, at) => ({ x: row.place, y: valueOf(row, at) ?? null }));

export function drawTimeline(view, measure, write, describe) {
  const own = (row) => row?.measures[measure].own;
  const line = { spanGaps: 1, pointRadius: 0, pointHoverRadius: 0, borderWidth: 0, clip: 8 };
  const dotted = (colour) => ({
    ...line,
    borderColor: colour,
    borderWidth: 2,
    pointRadius: view.periods.length > 80 ? 1.5 : 3,
    pointHoverRadius: 5,
    pointBackgroundColor: view.periods.map((row) => (row.few ? "#fff" : colour)),
  });
  const marks = view.periods.map((row) => row.measures[measure].mark);
  const marked = {
    pointStyle: marks.map((mark) => (mark ? "triangle" : "circle")),
    rotation: marks.map((mark) => (mark === "below" ? 180 : 0)),
    pointRadius: marks.map((mark) => (mark ? 7 : dotted(OWN).pointRadius)),
    pointHoverRadius: marks.map((mark) => (mark ? 8 : 5)),
  };
  const usual = view.chosen.measures[measure].own?.value;
  const alone = (row, at) =>
    [view.periods[at - 1], view.periods[at + 1]].every(
      (near) => !own(near) || Math.abs(near.place - row.place) > 1,
    );
  const backgroundColor = `${OWN}22`;
  const datasets = [
    { ...dotted(OWN), ...marked, label: "own", data: points(view, (row) => own(row)?.value) },
    { ...line, label: "low", data: points(view, (row) => own(row)?.low) },
    {
      ...line,
      label: "high",
      data: points(view, (row) => own(row)?.high),
      fill: 1,
      backgroundColor,
    },
    // A band has no width at a period that stands alone, so there it is a bar.
    {
      type: "bar",
      data: points(view, (row, at) =>
        own(row) && alone(row, at) ? [own(row).low, own(row).high] : null,
      ),
      backgroundColor,
      barThickness: 10,
    },
    {
      ...dotted(OTHER),
      label: "other",
      data: points(view, (row) => row.measures[measure].other?.value),
      borderDash: [5, 4],
    },
    { ...line, spanGaps: true, borderColor: GREY, borderWidth: 1, data: points(view, () => usual) },
    ...Object.entries(CHANGES).map(([kind, { height, ...look }]) => ({
      ...line,
      ...look,
      label: kind,
      data: points(view, (row) => (row.changes.includes(kind) ? height : null)),
      yAxisID: "changes",
      pointRadius: 4,
    })),
  ];
  const y = {
    beginAtZero: measure === "share",
    ticks: { callback: write, maxTicksLimit: 6, precision: 2 },
  };
  draw("timeline", view, datasets, { y, changes: { display: false, min: 0, max: 1 } }, describe);
}

export function drawAbstentions(view, rateOf, describe) {
  const datasets = Object.entries(REASONS).map(([reason, backgroundColor]) => ({
    type: "bar",
    data: points(view, (row) => rateOf(row, reason)),
    backgroundColor,
    barPercentage: 1,
    maxBarThickness: 32,
  }));
  const y = { stacked: true, min: 0, max: 1, ticks: { callback: percent, stepSize: 0.5 } };
  draw("abstentions", view, datasets, { y }, describe);
}

function draw(id, view, datasets, scales, describe) {
  const names = new Map(view.periods.map((row) => [row.place, periodName(row.period, view.every)]));
  const places = [...names.keys()];
  const x = {
    type: "linear",
    stacked: true,
    offset: false,
    min: places[0] - 0.5,
    max: places.at(-1) + 0.5,
    grid: { display: false },
    afterBuildTicks: (axis) => (axis.ticks = spaced(places, axis.chart.width / TICK_WIDTH)),
    ticks: { callback: (place) => names.get(place), maxRotation: 0, autoSkip: false },
  };
  const tooltip = {
    displayColors: false,
    filter: (_, place) => place === 0,
    callbacks: {
      title: ([item]) => item && names.get(view.periods[item.dataIndex].place),
      label: (item) => describe(view.periods[item.dataIndex]),
    },
  };
  const chart = Chart.getChart(id) ?? new Chart(byId(id), { type: "line" });
  chart.data = { datasets };
  chart.options = {
    scales: { x, ...scales },
    interaction: { mode: "index", intersect: false },
    plugins: { legend: { display: false }, tooltip },
  };
  chart.update();
}

// At most `most` ticks, on the periods themselves. The latest has one.
function spaced(places, most) {
  const apart = Math.ceil((places.at(-1) - places[0] + 1) / most);
  const ticks = [];
  for (const value of places.toReversed())
    if (!(ticks[0]?.value - value < apart)) ticks.unshift({ value });
  return ticks;
}
