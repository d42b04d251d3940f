// Draws one model or source.
import type { LineageRequest } from "../../src/messages";
import type { Column, LineageNode } from "../../src/protocol";
import { counted } from "../../src/words";
import { button, classes, html } from "../dom";
import { icon } from "../icons";
import type { Card, Opening } from "./layout";
import type { Side } from "./trace";

export interface CardContext {
  isFocus: boolean;
  /** Undefined if the selected column has nothing to do with this card. */
  marks?: Map<string, Side>;
  send: (request: LineageRequest) => void;
  setOpening: (opening: Opening) => void;
}

export function keyOf(node: string, column?: string): string {
  return JSON.stringify([node, column]);
}

export function drawCard(card: Card, context: CardContext): HTMLElement {
  const { node } = card;
  const rows = [
    ...card.columns.map((column) => columnRow(node, column, context)),
    ...(card.footer ? [footer(card, context)] : []),
  ];
  const element = html(
    "section",
    {
      class: classes(
        "card",
        node.kind,
        context.isFocus && "focus",
        node.errors > 0 && "broken",
        context.marks && "lit",
      ),
      "aria-label": node.name,
    },
    header(card, context),
    rows.length > 0 && html("div", { class: "columns" }, ...rows),
    beyond(node, "upstream", node.hiddenUpstream, context),
    beyond(node, "downstream", node.hiddenDownstream, context),
  );
  Object.assign(element.style, { left: `${card.x}px`, top: `${card.y}px`, height: `${card.height}px` });
  return element;
}

/** The first click redraws the card, so a double click shows only in the count of the second. */
function opens(event: MouseEvent): boolean {
  return event.detail === 2 || event.ctrlKey || event.metaKey;
}

function header({ node, opening }: Card, { send, setOpening }: CardContext): HTMLElement {
  const form = node.kind === "source" ? "source" : node.strategy === "full_refresh" ? "table" : (node.strategy ?? "");
  const count = node.complete ? counted(node.columns.length, "column") : "columns not all known";
  const title = [node.target ?? node.name, node.intent, node.uri && "Double-click to open."].filter(Boolean).join("\n");
  const onClick = (event: MouseEvent) => {
    // A second click undoes the first.
    if (!event.ctrlKey && !event.metaKey) setOpening(opening === "closed" ? "open" : "closed");
    if (opens(event)) send({ type: "open", node: node.id });
  };
  return button(
    { class: "header", title, "aria-expanded": opening !== "closed", "data-key": keyOf(node.id) },
    onClick,
    icon(form === "source" || form === "view" ? form : "table"),
    html(
      "span",
      { class: "names" },
      html("span", { class: "name clipped" }, node.name),
      html(
        "span",
        { class: "detail clipped" },
        `${form} · `,
        node.errors > 0 ? html("b", { class: "errors" }, counted(node.errors, "error")) : count,
      ),
    ),
    icon("chevron"),
  );
}

function columnRow(node: LineageNode, { name, type, nullable }: Column, { marks, send }: CardContext): HTMLElement {
  const side = marks?.get(name);
  const column = { node: node.id, column: name };
  const onClick = (event: MouseEvent) => {
    send({ type: "select", column: side === "selected" && !opens(event) ? undefined : column });
    if (opens(event)) send({ type: "open", ...column });
  };
  const title = `${name}: ${type ?? "unknown type"}${nullable ? "" : ", not null"}\nClick to trace. Double-click to open.`;
  return button(
    { class: classes("column", side), title, "aria-pressed": side === "selected", "data-key": keyOf(node.id, name) },
    onClick,
    html("span", { class: "name clipped" }, name),
    html("span", { class: "type clipped" }, type?.toLowerCase() ?? "?"),
  );
}

function footer({ node, columns }: Card, { setOpening }: CardContext): HTMLElement {
  const more = node.columns.length - columns.length;
  if (more > 0) return button({ class: "footer more" }, () => setOpening("all"), `Show ${more} more`);
  return html("div", { class: "footer muted" }, columns.length > 0 ? "and perhaps others" : "No columns are known");
}

/** Stands for the neighbours that are not shown, and leads to them. */
function beyond(node: LineageNode, side: Side, count: number, { send, isFocus }: CardContext): HTMLElement | false {
  const title = `${count} more ${side}${isFocus ? "" : `. Click to centre the graph on ${node.name}.`}`;
  return (
    count > 0 &&
    button(
      { class: `beyond ${side}`, title, "aria-label": title },
      () => send({ type: "focus", node: node.id }),
      `+${count}`,
    )
  );
}
