// Small charts of shares between 0 and 1.

import { h, percent, svg } from "./dom.js";
import { bar } from "./widgets.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 250, 46, 18, 12, 44];
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

/** Rows of `[label, share]`. */
export const barChart = (rows) =>
  h(
    ".bars",
    {},
    rows.map(([label, share]) => [
      h("span", {}, label),
      bar(share, label),
      h("strong", {}, percent(share, 1)),
    ]),
  );

/** A line through `points` of `[x, y]`, beside a dashed `guide` line. The y axis starts at `floor`. */
export function lineChart({ points, guide, xLabel, describe, floor = 0, dots = false }) {
  const x = (value) => LEFT + value * (WIDTH - LEFT - RIGHT);
  const y = (value) => HEIGHT - BOTTOM - ((value - floor) / (1 - floor)) * (HEIGHT - TOP - BOTTOM);
  const line = (name, pairs) =>
    svg("polyline", { class: name, points: pairs.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") });
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
  const levels = QUARTERS.map((share) => floor + share * (1 - floor));
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": describe(points.at(-1)) },
    levels.map((level) => [
      line("grid", [
        [0, level],
        [1, level],
      ]),
      text(LEFT - 8, y(level) + 4, "end", percent(level)),
    ]),
    QUARTERS.map((share) => text(x(share), HEIGHT - BOTTOM + 18, "middle", percent(share))),
    text(x(0.5), HEIGHT - 4, "middle", xLabel),
    line("guide", guide),
    line("data", points),
    points.map((point) =>
      svg(
        "circle",
        { class: dots ? "dot" : "spot", cx: x(point[0]), cy: y(point[1]), r: 4 },
        svg("title", {}, describe(point)),
      ),
    ),
  );
}
