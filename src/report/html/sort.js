// Sorts a table by the column whose heading is pressed. Empty cells stay last.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("thead th")) {
    other.ariaSort = null;
  }
  heading.ariaSort = sign === 1 ? "ascending" : "descending";

  const body = table.tBodies[0];
  const cells = Array.from(body.rows, (row) => ({
    row,
    text: (row.cells[heading.cellIndex].textContent ?? "").trim(),
  }));
  /** @type {(a: string, b: string) => number} */
  const compare = cells.every(({ text }) => !Number.isNaN(Number(text)))
    ? (a, b) => Number(a) - Number(b)
    : collator.compare;
  cells.sort((a, b) => Number(!a.text) - Number(!b.text) || sign * compare(a.text, b.text));
  body.append(...cells.map(({ row }) => row));
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.tHead?.rows[0].cells ?? []) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
}
