// Temperature and power over virtual time.
import { byID, changes, html, svg } from "./dom.js";

const trendsChanged = changes();
const width = 760, height = 270, left = 50, right = 170, top = 8, bottom = 22;

/** @param {Trends} trends */
export function showCharts(trends) {
  if (!trendsChanged(trends)) return;
  byID("charts-view").replaceChildren(
    ...trends.charts.flatMap((chart) => [html("h3", {}, `${chart.title}, ${chart.unit}`), draw(chart, trends.times)]),
    html("p", { class: "legend" }, "The last hour of the lab's time, from when this chassis was first shown."));
}

/** A round step that divides a span into about four. @param {number} span */
function tickStep(span) {
  const magnitude = 10 ** Math.floor(Math.log10(span / 4));
  return magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= span / 4) ?? 10);
}

/** @param {Chart} chart @param {string[]} times */
function draw({ title, unit, series }, times) {
  const values = series.flatMap((line) => line.values).filter((value) => value !== null);
  const least = values.length ? Math.min(...values) : 0, most = Math.max(least + 4, ...values);
  const step = tickStep(most - least), low = Math.floor(least / step) * step, high = Math.ceil(most / step) * step;
  const x = (/** @type {number} */ index) => left + ((width - left - right) * index) / Math.max(times.length - 1, 1);
  const y = (/** @type {number} */ value) => height - bottom - ((height - top - bottom) * (value - low)) / (high - low);

  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (let tick = low; tick <= high; tick += step) {
    drawing.append(
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
      svg("text", { class: "axis right", x: left - 6, y: y(tick) }, String(tick)));
  }
  for (const index of new Set([0, 0.25, 0.5, 0.75, 1].map((share) => Math.round(share * (times.length - 1))))) {
    drawing.append(svg("text", { class: "axis", x: x(index), y: height - 8 }, times[index].slice(11, 19)));
  }
  const labels = series.map(({ name, values: points }, number) => {
    // A gap lifts the pen; "h0" keeps a lone point visible.
    const d = points.map((value, index) => (value === null ? "" : `${typeof points[index - 1] === "number" ? "L" : "M"}${x(index)} ${y(value)} h0.5`)).join(" ");
    const label = `${name}: ${points.at(-1) ?? "none"}`, row = top + 10 + 18 * number, style = `series series-${number % 5}`;
    drawing.append(
      svg("path", { class: style, d }), svg("path", { class: style, d: `M${width - right + 8} ${row} h24` }),
      svg("text", { class: "left", x: width - right + 37, y: row }, label));
    return label;
  });
  drawing.setAttribute("aria-label", `${title} in ${unit}. Now ${labels.join(", ")}`);
  return drawing;
}
