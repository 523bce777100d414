// The two charts over time.

import { REASONS, byId } from "./dom.js";
import { count, nameOf, percent, say, span } from "./words.js";

const DAY = 864e5;
const TICK_WIDTH = 110;
const LONGEST = { day: 1, week: 7, month: 31 };
const MARKS = { prior: ["#22304a", "triangle", 0.028], domain: ["#d9822b", "rectRot", 0.085] };

Object.assign(Chart.defaults, {
  animation: false,
  maintainAspectRatio: false,
  color: "#5d6880",
  borderColor: "#eceef2",
});
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

const dayOf = (period) => Date.parse(period) / DAY;

export function drawTimeline(view, attribute, name, colour) {
  const shareOf = (group) => group.attributes[attribute].classes[name].share;
  const series = (end) =>
    view.periods.map((group) => ({ x: dayOf(group.period), y: shareOf(group)?.[end] ?? null }));
  const line = {
    spanGaps: LONGEST[view.every],
    pointRadius: 0,
    pointHoverRadius: 0,
    borderWidth: 0,
  };
  const few = view.periods.map((group) => group.attributes[attribute].status === "few");
  const changes = (group, kind) =>
    Object.entries(view.marks[group.period]?.[kind] ?? {}).filter(
      ([key]) => kind === "domain" || key === attribute,
    );
  const datasets = [
    {
      ...line,
      data: series("value"),
      borderColor: colour,
      borderWidth: 2,
      pointRadius: view.periods.length > 80 ? 1.5 : 3,
      pointHoverRadius: 5,
      pointBackgroundColor: few.map((is) => (is ? "#fff" : colour)),
      clip: 8,
    },
    { ...line, data: series("low") },
    { ...line, data: series("high"), fill: 1, backgroundColor: `${colour}26` },
    // A band has no width at a period that stands alone, so there it is a bar.
    {
      type: "bar",
      data: view.periods.map((group, at) => ({
        x: dayOf(group.period),
        y:
          shareOf(group) && alone(view, at, shareOf)
            ? [shareOf(group).low, shareOf(group).high]
            : null,
      })),
      backgroundColor: `${colour}26`,
      barThickness: 10,
    },
    ...Object.entries(MARKS).map(([kind, [backgroundColor, pointStyle, y]]) => ({
      label: kind,
      data: view.periods.map((group) => ({
        x: dayOf(group.period),
        y: changes(group, kind).length ? y : null,
      })),
      yAxisID: "marks",
      showLine: false,
      pointRadius: 5,
      pointStyle,
      backgroundColor,
      borderWidth: 0,
      clip: 8,
    })),
  ];
  const describe = (group) => [
    shareOf(group)
      ? `${nameOf(name)} ${percent(shareOf(group).value)} (${span(shareOf(group))})`
      : say("withheld", view.min_size),
    say("records", count(group.records)),
    ...changes(group, "prior").map(([, times]) => say("times", say("priorMoved"), times)),
    ...changes(group, "domain").map(([to, times]) =>
      say("times", `${say("domainChanged")} → ${to}`, times),
    ),
  ];
  const y = {
    min: 0,
    suggestedMax: 0.1,
    ticks: { callback: percent, maxTicksLimit: 6, precision: 2 },
  };
  draw("timeline", view, datasets, { y, marks: { display: false, min: 0, max: 1 } }, describe);
}

export function drawAbstentions(view, attribute) {
  const rate = (group, reason) => {
    const abstained = group.attributes[attribute].abstained;
    return abstained && abstained[reason] / group.records;
  };
  const datasets = Object.entries(REASONS).map(([reason, backgroundColor]) => ({
    type: "bar",
    data: view.periods.map((group) => ({ x: dayOf(group.period), y: rate(group, reason) })),
    backgroundColor,
    barPercentage: 1,
    maxBarThickness: 32,
  }));
  const describe = (group) =>
    group.attributes[attribute].abstained
      ? Object.keys(REASONS).map((reason) => `${say(reason)} ${percent(rate(group, reason))}`)
      : [say("withheld", view.min_size)];
  const y = { stacked: true, min: 0, max: 1, ticks: { callback: percent, stepSize: 0.25 } };
  draw("abstentions", view, datasets, { y }, describe);
}

function alone(view, at, shareOf) {
  const near = (other) =>
    other &&
    shareOf(other) &&
    Math.abs(dayOf(other.period) - dayOf(view.periods[at].period)) <= LONGEST[view.every];
  return !near(view.periods[at - 1]) && !near(view.periods[at + 1]);
}

function draw(id, view, datasets, scales, describe) {
  const names = new Map(view.periods.map((group) => [dayOf(group.period), group.period]));
  const days = [...names.keys()];
  const margin = LONGEST[view.every] / 2;
  const x = {
    type: "linear",
    stacked: true,
    offset: false,
    min: days[0] - margin,
    max: days.at(-1) + margin,
    grid: { display: false },
    afterBuildTicks: (axis) =>
      (axis.ticks = spaced(days, LONGEST[view.every], axis.chart.width / TICK_WIDTH)),
    ticks: { callback: (day) => names.get(day), maxRotation: 0, autoSkip: false },
  };
  const tooltip = {
    displayColors: false,
    filter: (_, place) => place === 0,
    callbacks: {
      title: ([item]) => item && view.periods[item.dataIndex].period,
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

// At most `most` ticks, on the periods themselves and a whole number of them apart.
function spaced(days, period, most) {
  const apart = (Math.ceil((days.at(-1) - days[0]) / period / most) - 0.5) * period;
  const ticks = [];
  for (const value of days) if (!(value - ticks.at(-1)?.value < apart)) ticks.push({ value });
  return ticks;
}
