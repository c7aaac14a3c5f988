import { html, refill, responsive, svg } from "../dom.js";
import { dayOf, stepName, stepStart, sum, whole } from "../format.js";
import { remembered } from "../place.js";
import { VERDICTS, inVerdictOrder, verdictSign } from "./signs.js";

/** A round step that divides `most` into four parts or fewer. @param {number} most */
function roundStep(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power * 4 >= most) ?? 10);
}

/** Labels for as many steps as fit, at the starts of days where there are enough of those.
 * @param {Axis} axis @param {number} left @param {number} pitch @param {number} y */
export function timeLabels(axis, left, pitch, y) {
  const steps = [...Array(axis.steps).keys()];
  const midnights = steps.filter((step) => stepStart(axis, step) % 86400000 === 0);
  const byDay = midnights.length > 1 || axis.step_s >= 86400;
  const candidates = byDay ? midnights : steps;
  const label = (/** @type {number} */ step) => (byDay ? dayOf(stepStart(axis, step)) : stepName(axis, step));
  const room = axis.steps ? 24 + 6.5 * label(0).length : 0;
  const every = Math.ceil(room / (pitch * (candidates[1] - candidates[0] || 1)));
  return candidates
    .filter((step, index) => index % every === 0 && (axis.steps - step - 0.5) * pitch > room / 2 - 20)
    .map((step) => svg("text", { x: left + (step + 0.5) * pitch, y, "text-anchor": "middle" }, label(step)));
}

/** A band over the stretch in which something began, or a line where it has no width. A rate may also have fallen.
 * @param {OnsetRange} range @param {number} from @param {number} to @param {number} bottom @param {number} width */
export function onsetBand({ text }, from, to, bottom, width) {
  return [svg("rect", { class: "onset-range", x: from, width: to - from, y: 2, height: bottom - 2 }),
    [...new Set([from, to])].map((x) => svg("line", { class: "onset", x1: x, x2: x, y1: 2, y2: bottom })),
    svg("text", { class: "strong", x: to < width - 40 || to - from > 44 ? (to - from > 44 ? from : to) + 5 : from - 42, y: 11 },
      text.startsWith("Its rate changed") ? "change" : "onset")];
}

/** @typedef {{name: string, counts: number[], letter?: string}} Layer the name is also its class */

/** @param {Axis} axis @param {Layer[]} layers @param {{label: string, height: number, onset?: OnsetRange}} about */
export function stackedBars(axis, layers, { label, height, onset }) {
  const totals = Array.from({ length: axis.steps }, (_, step) => sum(layers.map((layer) => layer.counts[step])));
  const tick = roundStep(Math.max(...totals));
  const ticks = Math.max(1, Math.ceil(Math.max(...totals) / tick));
  const [left, top, bottom] = [36, 16, height - 22];
  const y = (/** @type {number} */ value) => bottom - (value / (tick * ticks)) * (bottom - top);
  const box = responsive("chart", (width) => {
    const pitch = (width - left - 4) / axis.steps;
    const barWidth = Math.min(pitch * 0.78, 44);
    const bars = totals.map((total, step) => {
      const present = layers.filter((layer) => layer.counts[step]);
      let below = 0;
      return total > 0 && svg("g", { class: "bar" },
        svg("title", {}, `${stepName(axis, step)}: ${present.map((layer) => `${whole(layer.counts[step])} ${layer.name}`).join(", ")}`),
        present.map(({ name, counts, letter }) => {
          below += counts[step];
          const [middle, tall] = [left + (step + 0.5) * pitch, Math.max(bottom - y(counts[step]) - 0.75, 0.75)];
          return [svg("rect", { class: name, x: middle - barWidth / 2, width: barWidth, y: y(below), height: tall, rx: 1.5 }),
            layers.length > 1 && Math.min(tall, barWidth + 2) >= 11 && svg("text", { class: `on-${name}`, x: middle, y: y(below) + tall / 2 + 3.5 }, letter)];
        }));
    });
    const x = (/** @type {string} */ time) => left + ((Date.parse(time) - stepStart(axis, 0)) / (axis.step_s * 1000)) * pitch;
    return svg("svg", { width, height, role: "img", "aria-label": label },
      Array.from({ length: ticks + 1 }, (_, index) => [
        svg("line", { class: "rule", x1: left, x2: width, y1: y(index * tick), y2: y(index * tick) }),
        svg("text", { x: left - 8, y: y(index * tick) + 4, "text-anchor": "end" }, whole(index * tick))]),
      onset?.by && onsetBand(onset, x(onset.after ?? onset.by), x(onset.by), bottom, width),
      bars, timeLabels(axis, left, pitch, height - 5));
  });
  box.style.height = `${height}px`;
  return box;
}

/** With a legend in the order of the stack, from the bottom up, which switches each verdict off and on.
 * @param {Axis} axis @param {CauseCounts[]} causes @param {Parameters<stackedBars>[2]} about
 * @param {CauseCounts[]} offAtFirst */
export function verdictBars(axis, causes, about, offAtFirst = []) {
  const shown = inVerdictOrder(causes).filter((cause) => sum(cause.counts));
  const hidden = remembered("legend", new Set(offAtFirst.map((cause) => cause.verdict)));
  const plot = html("div");
  const draw = () => refill(plot, stackedBars(axis, shown.filter((cause) => !hidden.has(cause.verdict))
    .map(({ verdict, counts }) => ({ name: verdict, counts, letter: VERDICTS[verdict].letter })), about));
  const switches = shown.map((cause) => {
    const button = html("button", { "aria-pressed": String(!hidden.has(cause.verdict)) }, verdictSign(cause.verdict));
    button.addEventListener("click", () => {
      if (!hidden.delete(cause.verdict)) hidden.add(cause.verdict);
      button.setAttribute("aria-pressed", String(!hidden.has(cause.verdict)));
      draw();
    });
    return button;
  });
  draw();
  return [plot, html("div", { class: "legend" }, switches)];
}

/** @param {number[]} counts @param {string} label */
export function sparkline(counts, label) {
  const [width, height, most] = [135, 26, Math.max(3, ...counts)];
  const pitch = width / counts.length;
  return svg("svg", { class: "sparkline", width, height, role: "img", "aria-label": label },
    svg("line", { class: "rule", x1: 0, x2: width, y1: height - 0.5, y2: height - 0.5 }),
    svg("path", { class: "flaky", d: counts.map((count, step) =>
      (count ? `M${step * pitch} ${height}v${(-height * count) / most}h${pitch * 0.75}V${height}z` : "")).join("") }));
}
