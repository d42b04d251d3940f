// Draws the lines between models, and over them the path of the selected column.
import type { ColumnEdge, ModelLineage } from "../../src/protocol";
import { classes, svg } from "../dom";
import { curve, portY, type Scene } from "./layout";
import type { Lit } from "./trace";

type End = ColumnEdge["to"];
const arrowLength = 6;

export function drawLines(scene: Scene, graph: ModelLineage, lit: Lit | undefined): SVGElement {
  const line = (from: End, to: End, style: string, title?: string) => {
    const [source, reader] = [scene.cards.get(from.node), scene.cards.get(to.node)];
    if (!source || !reader) return undefined;
    const start = { x: source.x + source.width, y: portY(source, from.column) };
    const end = { x: reader.x - arrowLength, y: portY(reader, to.column) };
    return svg(
      "g",
      { class: style },
      title !== undefined && svg("title", {}, title),
      svg("path", { class: "line", d: curve(start, scene.via(from.node, to.node), end) }),
      svg("path", { class: "arrow", d: `M${end.x},${end.y - 3.5}l${arrowLength},3.5l-${arrowLength},3.5z` }),
    );
  };
  const reads = graph.edges.map(({ from, to }) =>
    line({ node: from }, { node: to }, classes("read", [from, to].includes(graph.focus) && "near")),
  );
  const flows = (lit?.edges ?? []).map((edge) =>
    line(edge.from, edge.to, classes("flow", edge.side, edge.role !== "value" && "steers"), describe(edge)),
  );
  return svg("svg", { class: "lines", "aria-hidden": true }, ...reads, ...flows);
}

function describe({ from, to, role, transform, guessed }: ColumnEdge): string {
  return `${from.column} → ${to.column ?? "rows"}: ${transform ?? role}${guessed ? " (a guess)" : ""}`;
}
