// A column a commit or else a run, a row a platform, and in each cell a square for every try, from the top down.
import { addressOf } from "../address.js";
import { html, svg, withArrowKeys } from "../dom.js";
import { counted, minuteOf, sum, whole } from "../format.js";
import { onsetBand } from "./charts.js";
import { VERDICTS, verdictSign } from "./signs.js";

const TRY_PITCH = 18;
const GAP_WIDTH = 18;
const GRID_TOP = 22;
const GRID_LABELS = 70;
/** On a narrow screen each row has its label above it. */
const LABEL_ABOVE = 38;

/** @param {GridColumn} column @param {number} row */
const triesIn = (column, row) => column.results.flatMap((result) => (result.row === row ? [...result.tries].map((letter) => ({ letter, result })) : []));

/** Run ids differ at their ends, so a long one loses its start. @param {GridColumn} column */
function columnName({ commit, results: [{ run_id: id }] }) {
  return commit?.slice(0, 7) ?? `run ${id.length > 6 ? `…${id.slice(-5)}` : id}`;
}

/** What a column stands for. @param {GridColumn[]} columns */
export function gridUnit(columns) {
  if (columns.every((column) => column.commit)) return "commit";
  return columns.some((column) => column.commit) ? "commit or run" : "run";
}

/** @param {GridColumn} column @param {GridRow} row @param {{letter: string, result: GridResult}} attempt @param {number} x @param {number} y */
function trySquare(column, row, { letter, result }, x, y) {
  const verdict = letter === "P" || letter === "S" ? undefined : result.verdict ?? "unknown";
  const outcome = verdict ?? (letter === "P" ? "passed" : "skipped");
  const where = [column.commit ? columnName(column) : `run ${result.run_id}`, column.pr ? `#${column.pr}` : column.branch, minuteOf(column.at)];
  return svg("a", { href: addressOf("run", { id: result.run_id, repo: row.repo }), class: "try", "data-row": result.row },
    svg("title", {}, `${row.job}: ${result.inferred ? "taken to have passed, since the job was green" : outcome}\n${where.filter(Boolean).join(" · ")}`),
    svg("rect", { class: result.inferred ? "passed inferred" : outcome, x: x + 1, y: y + 1, width: TRY_PITCH - 2, height: TRY_PITCH - 2, rx: 3 }),
    verdict && svg("text", { class: `on-${verdict}`, x: x + TRY_PITCH / 2, y: y + 13 }, VERDICTS[verdict].letter));
}

/** @param {{commits: number, failed: number}} gap @param {string} unit @param {number} x @param {number} bottom */
function gapMark(gap, unit, x, bottom) {
  return svg("g", {},
    svg("title", {}, `${counted(gap.commits, unit)} not shown, ${gap.failed ? whole(gap.failed) : "none"} with a failure`),
    svg("line", { class: "gap", x1: x + GAP_WIDTH / 2, x2: x + GAP_WIDTH / 2, y1: GRID_TOP, y2: bottom }),
    svg("text", { transform: `translate(${x + 13} ${bottom + 6}) rotate(-90)`, "text-anchor": "end", class: "faint" }, `+${whole(gap.commits)}`));
}

/** @param {GridRow[]} rows */
function rowLabels(rows) {
  const differ = (/** @type {"repo" | "workflow"} */ key) => new Set(rows.map((row) => row[key])).size > 1;
  return rows.map((row) => [differ("repo") && row.repo, differ("workflow") && row.workflow, row.job,
    !row.job.includes(row.platform ?? "") && row.platform, row.variant].filter(Boolean).join(" · "));
}

/** Splits off the whole words that a long label shares with another at its start, so that those are cut first.
 * @param {string} label @param {string[]} labels */
function distinctLabel(label, labels) {
  if (label.length <= 24) return html("span", { class: "label" }, html("span", {}, label));
  const shared = Math.max(0, ...labels.filter((other) => other !== label).map((other) => [...label, ""].findIndex((letter, at) => letter !== [...other][at])));
  const head = /^.*[ (/:_-]/.exec([...label].slice(0, shared).join(""))?.[0] ?? "";
  return html("span", { class: "label" }, html("span", { class: "shared" }, head), html("span", {}, label.slice(head.length)));
}

/** @param {TestOrJob} subject */
export function resultGrid({ rows, columns, onset_range: onsetRange }) {
  const above = matchMedia("(width < 600px)").matches ? LABEL_ABOVE : 0;
  const heights = rows.map((_, row) => above + Math.max(above ? 1 : 2, ...columns.map((column) => triesIn(column, row).length)) * TRY_PITCH + 10);
  const tops = heights.map((_, row) => GRID_TOP + sum(heights.slice(0, row)));
  const bottom = GRID_TOP + sum(heights);
  const unit = gridUnit(columns) === "run" ? "run" : "commit";
  let right = 0;
  /** @type {{from?: number, to?: number}} */
  const range = {};
  const drawn = columns.map((column) => {
    const gap = column.left_out_before && gapMark(column.left_out_before, unit, right, bottom);
    const x = right + (gap ? GAP_WIDTH : 0);
    right = x + TRY_PITCH;
    if (column.onset_after) range.from = right;
    if (column.onset_by) Object.assign(range, { from: Math.min(range.from ?? x, x), to: right });
    return [gap,
      rows.map((row, index) => triesIn(column, index).map((attempt, nth) => trySquare(column, row, attempt, x, tops[index] + above + 5 + nth * TRY_PITCH))),
      svg("text", { transform: `translate(${x + 13} ${bottom + 6}) rotate(-90)`, "text-anchor": "end", class: column.trunk ? "commit strong" : "commit" }, columnName(column))];
  });
  const labels = rowLabels(rows).map((label, index, all) => {
    const box = html("div", { title: label }, distinctLabel(label, all), html("small", {}, `${whole(rows[index].failed)} of ${whole(rows[index].runs)} failed`));
    box.style.height = `${heights[index]}px`;
    return box;
  });
  const chart = svg("svg", { width: right + 22, height: bottom + GRID_LABELS, role: "group", "aria-label": `Results by ${gridUnit(columns)}; the arrow keys move between them` },
    [...tops, bottom].map((y) => svg("line", { class: "rule", x1: 0, x2: right, y1: y, y2: y })),
    onsetRange && range.to !== undefined && onsetBand(onsetRange, range.from ?? range.to, range.to, bottom, right + 22), drawn);
  const verdicts = new Set(columns.flatMap((column) => column.results.map((result) => result.verdict)));
  const onset = chart.querySelector(".onset-range");
  const jump = onset && html("button", { class: "jump" }, `Scroll to the shaded ${unit}s`);
  jump?.addEventListener("click", () => onset?.scrollIntoView({ inline: "center", block: "nearest" }));
  return [
    html("div", { class: above ? "grid labels-above" : "grid" }, html("div", { class: "rows" }, labels), html("div", { class: "from-the-end" }, withArrowKeys(chart))),
    html("div", { class: "legend" },
      html("span", { class: "verdict" }, html("span", { class: "swatch passed" }), "passed"),
      chart.querySelector(".inferred") && html("span", { class: "verdict" }, html("span", { class: "swatch inferred" }), "taken to have passed: a green job that lists no tests"),
      Object.keys(VERDICTS).map((name) => verdicts.has(name) && verdictSign(name)),
      html("span", { class: "aside" }, `Retries stack downwards. Trunk ${unit}s are bold.`,
        columns.some((column) => column.left_out_before) && ` A dotted line stands for ${unit}s that are not shown.`),
      jump),
  ];
}
