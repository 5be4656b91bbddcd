// Temperature, fan speed and power over virtual time.
import { byID, changes, html, svg } from "./dom.js";

const trendsChanged = changes();
const width = 760, height = 180, left = 50, right = 170, top = 10, bottom = 22;
const minute = 60_000, hour = 60 * minute;

/** @param {API.Trends} trends */
export function showCharts(trends) {
  if (!trendsChanged(trends)) return;
  byID("charts-view").replaceChildren(
    ...trends.charts.flatMap((chart) => [html("h3", {}, `${chart.title}, ${chart.unit}`), draw(chart, trends)]),
    html("p", { class: "legend" }, "The last hour of the lab's time. ▼ is an action on this chassis or the room, and ▲ an alarm; point at it to read it. ",
      html("span", { class: "outside-exercise" }, "The limits are the lowest of any part."),
      html("span", { class: "in-exercise" }, "During an exercise, ask the switch for its own readings.")));
}

/** A round step that divides a span into about four. @param {number} span */
function tickStep(span) {
  const magnitude = 10 ** Math.floor(Math.log10(span / 4));
  return magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= span / 4) ?? 10);
}

/** @param {API.Chart} chart @param {API.Trends} trends */
function draw({ title, unit, series, limits = [] }, { times, marks }) {
  const values = [...series.flatMap((line) => line.values).filter((value) => value !== null), ...limits.map(({ value }) => value)];
  const least = values.length ? Math.min(...values) : 0, most = Math.max(least + 4, 1.2 * least, ...values);
  const step = tickStep(most - least), low = Math.floor(least / step) * step, high = Math.ceil(most / step) * step;
  const instants = times.map((time) => Date.parse(time)), end = instants[instants.length - 1];
  const span = Math.min(Math.max(end - instants[0], minute), hour);
  const x = (/** @type {number} */ instant) => left + (width - left - right) * Math.max(1 - (end - instant) / span, 0);
  const y = (/** @type {number} */ value) => height - bottom - ((height - top - bottom) * (value - low)) / (high - low);
  const across = (/** @type {string} */ kind, /** @type {number} */ value) => svg("line", { class: kind, x1: left, x2: width - right, y1: y(value), y2: y(value) });

  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (let tick = low; tick <= high; tick += step) drawing.append(across("grid", tick), svg("text", { class: "axis right", x: left - 6, y: y(tick) }, String(tick)));
  for (const instant of [1, 0.75, 0.5, 0.25, 0].map((share) => end - share * span)) {
    drawing.append(svg("text", { class: "axis", x: x(instant), y: height - 8 }, new Date(instant).toISOString().slice(11, 19)));
  }
  limits.forEach(({ name, value }, index) => {
    drawing.append(across("limit", value), svg("text", { class: "axis left", x: left + 4 + 90 * index, y: y(value) + 7 }, `${name} ${value}`));
  });
  for (const { time, alarm, lines, more } of marks) {
    // Alarms stand at the bottom, so that none hides the action that led to it.
    const d = alarm ? `${height - bottom - 8} l-4 8 h8 Z V${top}` : `${top} l-4 -8 h8 Z V${height - bottom}`;
    drawing.append(svg("path", { class: `happened ${alarm ? "warning" : ""}`, d: `M${x(Date.parse(time))} ${d}`, "stroke-opacity": 0.5 },
      svg("title", {}, [...lines, ...(more ? [`and ${more} more`] : [])].join("\n"))));
  }
  const labels = series.map(({ name, values: points }, number) => {
    // A gap lifts the pen; "h0.5" keeps a lone point visible.
    const d = points.map((value, index) => (value === null ? "" : `${typeof points[index - 1] === "number" ? "L" : "M"}${x(instants[index])} ${y(value)} h0.5`)).join(" ");
    const label = `${name}: ${points.at(-1) ?? "none"}`, row = top + 10 + 18 * number, style = `series series-${number % 5}`;
    drawing.append(
      svg("path", { class: style, d }), svg("path", { class: style, d: `M${width - right + 8} ${row} h24` }),
      svg("text", { class: "left", x: width - right + 37, y: row }, label));
    return label;
  });
  drawing.setAttribute("aria-label", `${title} in ${unit}. Now ${labels.join(", ")}`);
  return drawing;
}
