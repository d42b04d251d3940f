// Places the cards, and finds the way for lines between them.
import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";
import type { Column, LineageNode, ModelLineage } from "../../src/protocol";
import type { Lit } from "./trace";

/** In pixels. The style sheet takes them from here. */
export const sizes = { width: 212, header: 44, row: 20, padding: 4 };

/** A closed card shows only the columns that are lit, and an open one the first few as well. */
export type Opening = "closed" | "open" | "all";
const openRows = 12;

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Card extends Box {
  node: LineageNode;
  opening: Opening;
  columns: Column[];
  /** Whether a last row says what is left out. */
  footer: boolean;
}

export interface Scene {
  cards: Map<string, Card>;
  bounds: Box;
  /** The middles of the gaps that a line between two cards passes through. */
  via(from: string, to: string): Point[];
}

function cardOf(node: LineageNode, opening: Opening, lit: Lit | undefined): Card {
  const marks = lit?.columns.get(node.id);
  const first = { closed: 0, open: openRows, all: Infinity }[opening];
  const columns = node.columns.filter(({ name }, i) => i < first || marks?.has(name));
  const footer = opening !== "closed" && (columns.length < node.columns.length || !node.complete);
  const rows = columns.length + Number(footer);
  const height = sizes.header + (rows > 0 ? rows * sizes.row + 2 * sizes.padding : 0);
  return { node, opening, columns, footer, x: 0, y: 0, width: sizes.width, height };
}

/** Many lines from one card need room to fan out. */
function gapFor(edges: ModelLineage["edges"]): number {
  const lines = new Map<string, number>();
  for (const side of edges.flatMap(({ from, to }) => [`>${from}`, `<${to}`]))
    lines.set(side, (lines.get(side) ?? 0) + 1);
  return Math.min(48 + 6 * Math.max(2, ...lines.values()), 160);
}

export function arrange({ nodes, edges }: ModelLineage, openingOf: (id: string) => Opening, lit?: Lit): Scene {
  // By id, so that the same models keep their places when another becomes the focus.
  const sorted = nodes.toSorted((a, b) => a.id.localeCompare(b.id));
  const cards = new Map(sorted.map((node) => [node.id, cardOf(node, openingOf(node.id), lit)]));
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 10, ranksep: gapFor(edges) });
  for (const [id, { width, height }] of cards) graph.setNode(id, { width, height });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph);
  for (const [id, card] of cards) {
    const { x = 0, y = 0 } = graph.node(id);
    card.x = Math.round(x - card.width / 2);
    card.y = Math.round(y - card.height / 2);
  }
  const { width = 0, height = 0 } = graph.graph();
  return {
    cards,
    bounds: { x: 0, y: 0, width, height },
    // dagre gives both ends, and between them a point in each gap and in each rank that is crossed.
    via: (from, to) =>
      (graph.hasEdge(from, to) ? (graph.edge(from, to).points ?? []) : []).slice(2, -2).filter((_, i) => i % 2 === 0),
  };
}

/** The height at which a line meets a card: at a column's row if that is shown, else at the header. */
export function portY(card: Card, column?: string): number {
  const row = card.columns.findIndex(({ name }) => name === column);
  return card.y + (row < 0 ? sizes.header / 2 : sizes.header + sizes.padding + (row + 0.5) * sizes.row);
}

/** Spells an SVG path that is level at both ends, and while it passes other cards. */
export function curve(from: Point, via: Point[], to: Point): string {
  let at = from;
  const bend = (next: Point) => {
    const pull = Math.max(Math.abs(next.x - at.x) / 2, 24);
    return `C${at.x + pull},${at.y} ${next.x - pull},${next.y} ${next.x},${next.y}`;
  };
  let path = `M${from.x},${from.y}`;
  for (const { x, y } of via) {
    path += `${bend({ x: x - sizes.width / 2, y })}H${x + sizes.width / 2}`;
    at = { x: x + sizes.width / 2, y };
  }
  return path + bend(to);
}
