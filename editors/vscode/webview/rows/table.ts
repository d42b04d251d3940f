// Draws the grid. Rows are added a page at a time as the user scrolls, so that a long result opens at once.
import type { Cell, Grid, GridColumn } from "../../src/messages";
import { button, classes, html } from "../dom";
import { icon } from "../icons";
import { cellText, oneLine, sortRows, type Order } from "./cells";

const pageRows = 200;

export function drawTable(
  { columns, rows }: Grid,
  order: Order | undefined,
  onSort: (order?: Order) => void,
): HTMLElement {
  const numeric = columns.map((column) => column.numeric);
  const indexes = order ? sortRows(rows, order, numeric[order.column] ?? false) : [...rows.keys()];
  const pending = [...indexes.entries()];
  const rowAt = ([position, i]: [number, number]) =>
    html(
      "tr",
      {},
      html("th", { class: "ordinal", scope: "row" }, String(position + 1)),
      ...(rows[i] ?? []).map((cell, j) =>
        drawCell(cell, classes(numeric[j] && "number", columns[j]?.mask !== undefined && "masked")),
      ),
      html("td", { class: "filler" }),
    );
  const body = html("tbody");
  const addPage = () => body.append(...pending.splice(0, pageRows).map(rowAt));
  addPage();

  const headings = columns.map((column, i) => {
    const current = order?.column === i ? order : undefined;
    const next = current?.descending ? undefined : { column: i, descending: current !== undefined };
    const sorted = current && (current.descending ? "descending" : "ascending");
    return html(
      "th",
      { scope: "col", class: classes(numeric[i] && "number"), "aria-sort": sorted },
      sortButton(column, i, () => onSort(next)),
    );
  });
  const head = html(
    "thead",
    {},
    html("tr", {}, html("th", { class: "ordinal" }), ...headings, html("th", { class: "filler" })),
  );
  const scroller = html(
    "main",
    { class: "grid" },
    html("table", {}, head, body),
    rows.length === 0 && html("p", { class: "notice" }, "No rows."),
  );
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) addPage();
  });
  return scroller;
}

function sortButton({ name, type, mask }: GridColumn, index: number, onClick: () => void): HTMLElement {
  const title = [name, type, mask && `Masked: ${mask}`, "Click to sort."].filter(Boolean).join("\n");
  return button(
    { title, "data-key": index },
    onClick,
    html(
      "span",
      { class: "name" },
      mask !== undefined && icon("lock"),
      html("span", { class: "clipped" }, oneLine(name)),
    ),
    type !== undefined && html("span", { class: "type clipped" }, type.toLowerCase()),
  );
}

function drawCell(cell: Cell, style: string): HTMLElement {
  const text = cellText(cell);
  const shown = oneLine(text);
  const title = shown !== text || text.length > 40 ? text.slice(0, 4000) : undefined;
  return html("td", { class: classes(style, cell === null && "null"), title }, shown);
}
