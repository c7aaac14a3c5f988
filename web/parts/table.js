import { amendAddress, currentAddress, linkTo } from "../address.js";
import { html, refill } from "../dom.js";
import { whole } from "../format.js";
import { remembered } from "../place.js";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => Child} cell
 * @property {(row: T) => number | string} [order] makes it sortable
 * @property {string} [kind] "main", "number" or "tight"
 */

const ROWS_AT_ONCE = 100;

/** @template T @param {Column<T>[]} columns @param {T[]} rows */
function tableRows(columns, rows) {
  return rows.map((row) => html("tr", {},
    columns.map((column) => html("td", { class: column.kind, "data-title": column.title }, column.cell(row)))));
}

/** @template T @param {Column<T>[]} columns @param {T[]} rows */
export function plainTable(columns, rows) {
  return html("table", { class: "list" },
    html("thead", {}, html("tr", {}, columns.map((column) => html("th", { class: column.kind, scope: "col" }, column.title)))),
    html("tbody", {}, tableRows(columns, rows)));
}

/** @template T @param {Column<T>} column */
const sortKey = (column) => column.title.toLowerCase().replaceAll(" ", "-");

/** @template T @param {T[]} rows @param {Column<T>["order"]} order @param {boolean} ascending */
function sortedRows(rows, order, ascending) {
  if (!order) return rows;
  return [...rows].sort((a, b) => (order(a) < order(b) ? -1 : order(a) > order(b) ? 1 : 0) * (ascending ? 1 : -1));
}

/** A field that narrows a list, and keeps its words in the address. @param {string} hint @param {() => void} update */
export function narrowingField(hint, update) {
  const input = html("input", { type: "search", placeholder: hint, "aria-label": hint, value: currentAddress().query.q });
  input.addEventListener("input", () => {
    amendAddress({ q: input.value });
    update();
  });
  const fits = (/** @type {unknown[]} */ words) => {
    const text = words.flat().filter(Boolean).join(" ").toLowerCase();
    return input.value.toLowerCase().split(/\s+/).every((term) => text.includes(term));
  };
  /** Offers the search of the whole history, where the list may lack what is wanted. @param {boolean} wanted */
  const beyond = (wanted) => wanted && input.value.trim() && linkTo("search", { q: input.value.trim() }, `Search the whole history for “${input.value.trim()}”`);
  return { input, fits, beyond };
}

/** A table to search and sort, which keeps both in the address.
 * @template T @param {Column<T>[]} columns @param {T[]} rows
 * @param {{hint: string, words: (row: T) => unknown[], total: number, title?: string, rest?: Child, wide?: boolean}} about
 * `rest` says where the rows are that `total` counts and `rows` lacks. */
export function searchableTable(columns, rows, { hint, words, total, title, rest, wide }) {
  let { sort, order } = currentAddress().query;
  const shown = remembered("table", { limit: ROWS_AT_ONCE });
  const search = narrowingField(hint, update);
  const beyond = html("p", { class: "beyond" });
  const count = html("span", { class: "aside", role: "status" });
  const more = html("button", { class: "more" }, "Show more");
  const body = html("tbody");
  const heads = columns.map((column) => {
    const button = column.order && html("button", {}, column.title);
    button?.addEventListener("click", () => {
      const ascending = sort === sortKey(column) ? order !== "asc" : typeof column.order?.(rows[0]) === "string";
      [sort, order] = [sortKey(column), ascending ? "asc" : "desc"];
      amendAddress({ sort, order });
      update();
    });
    return html("th", { class: column.kind, scope: "col" }, button ?? column.title);
  });

  function update() {
    const found = rows.filter((row) => search.fits(words(row)));
    const by = columns.findIndex((column) => sortKey(column) === sort);
    heads.forEach((head, index) => head.setAttribute("aria-sort", index !== by ? "none" : order === "asc" ? "ascending" : "descending"));
    refill(body, tableRows(columns, sortedRows(found, columns[by]?.order, order === "asc").slice(0, shown.limit)));
    count.textContent = !found.length ? "Nothing matches" : `${whole(Math.min(found.length, shown.limit))} of ${whole(total)}`;
    more.hidden = found.length <= shown.limit;
    refill(beyond, search.beyond(!found.length || rows.length < total));
  }

  more.addEventListener("click", () => {
    shown.limit += ROWS_AT_ONCE;
    update();
  });
  update();
  const table = html("table", { class: "list sortable" }, html("thead", {}, html("tr", {}, heads)), body);
  return html("section", { class: "card" },
    html("header", { class: "narrowing" }, title && html("h2", {}, title), search.input, count), beyond,
    wide ? html("div", { class: "wide" }, table) : table, more,
    rows.length < total && html("p", { class: "aside" }, rest ?? `Only the first ${whole(rows.length)} are listed here. The search box at the top finds the others.`));
}
