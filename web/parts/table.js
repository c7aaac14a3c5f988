import { amendAddress, currentAddress } from "../address.js";
import { html, refill } from "../dom.js";
import { whole } from "../format.js";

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

/** A table to search and sort, which keeps both in the address.
 * @template T @param {Column<T>[]} columns @param {T[]} rows
 * @param {{hint: string, words: (row: T) => unknown[], total: number}} about */
export function searchableTable(columns, rows, { hint, words, total }) {
  let { sort, order } = currentAddress().query;
  let limit = ROWS_AT_ONCE;
  const search = html("input", { type: "search", placeholder: hint, "aria-label": hint, value: currentAddress().query.q });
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
    const terms = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => terms.every((term) => words(row).join(" ").toLowerCase().includes(term)));
    const by = columns.findIndex((column) => sortKey(column) === sort);
    heads.forEach((head, index) => head.setAttribute("aria-sort", index !== by ? "none" : order === "asc" ? "ascending" : "descending"));
    refill(body, tableRows(columns, sortedRows(found, columns[by]?.order, order === "asc").slice(0, limit)));
    count.textContent = found.length ? `${whole(found.length)} of ${whole(total)}` : "Nothing matches";
    more.hidden = found.length <= limit;
  }

  search.addEventListener("input", () => {
    amendAddress({ q: search.value });
    update();
  });
  more.addEventListener("click", () => {
    limit += ROWS_AT_ONCE;
    update();
  });
  update();
  return html("section", { class: "card" },
    html("header", {}, search, count),
    html("table", { class: "list sortable" }, html("thead", {}, html("tr", {}, heads)), body), more,
    rows.length < total && html("p", { class: "aside" }, `Only the first ${whole(rows.length)} are listed and searched.`));
}
