// The lineage view. The extension says what there is; which cards are open, and where the eye is, are kept here.
import type { LineageRequest, LineageState } from "../../src/messages";
import { html, keepingFocus } from "../dom";
import { drawCard } from "./card";
import { arrange, portY, sizes, type Opening, type Point, type Scene } from "./layout";
import "./lineage.css";
import { drawLines } from "./lines";
import { drawToolbar } from "./toolbar";
import { light } from "./trace";
import { Viewport } from "./viewport";

/** A card, or one of its columns, that stays where it is on the screen while the rest is laid out again. */
interface Anchor {
  node: string;
  column?: string;
}

const host = acquireVsCodeApi();
const viewport = new Viewport();
const bar = html("div");
const notice = html("p", { class: "notice" }, "Open a model to see its lineage.");
const openings = new Map<string, Opening>();
let state: LineageState | undefined;
let scene: Scene | undefined;

function send(request: LineageRequest): void {
  host.postMessage(request);
}

function pointOf({ node, column }: Anchor): Point | undefined {
  const card = scene?.cards.get(node);
  return card && { x: card.x, y: portY(card, column) };
}

function frame(smallest?: number): void {
  const focus = scene?.cards.get(state?.graph?.focus ?? "");
  if (scene && focus) viewport.frame(scene.bounds, focus, smallest);
}

function draw(anchor: Anchor): void {
  if (!state?.graph) return;
  const { graph, trace } = state;
  const toolbar = drawToolbar(state, { send, zoom: (factor) => viewport.zoom(factor), fit: () => frame(0.1) });
  const lit = trace && light(trace);
  const before = pointOf(anchor);
  scene = arrange(graph, (id) => openings.get(id) ?? (id === graph.focus ? "open" : "closed"), lit);
  const lines = drawLines(scene, graph, lit);
  const cards = [...scene.cards]
    .sort(([, a], [, b]) => a.x - b.x || a.y - b.y)
    .map(([id, card]) => {
      const setOpening = (opening: Opening) => {
        openings.set(id, opening);
        draw({ node: id });
      };
      return drawCard(card, { isFocus: id === graph.focus, marks: lit?.columns.get(id), send, setOpening });
    });
  keepingFocus(() => {
    bar.replaceChildren(toolbar);
    viewport.canvas.replaceChildren(lines, ...cards);
  });
  viewport.canvas.classList.toggle("tracing", lit !== undefined);
  const after = pointOf(anchor);
  if (before && after) viewport.hold(before, after);
}

function receive(next: LineageState): void {
  const previous = state;
  if (JSON.stringify(next) === JSON.stringify(previous)) return;
  state = next;
  if (!next.graph) {
    document.body.replaceChildren(notice);
    return;
  }
  if (!previous?.graph) document.body.replaceChildren(bar, viewport.element);
  draw(next.trace ?? previous?.trace ?? { node: next.graph.focus });
  if (next.graph.focus !== previous?.graph?.focus || JSON.stringify(next.depth) !== JSON.stringify(previous.depth))
    frame();
}

for (const [name, pixels] of Object.entries(sizes)) document.body.style.setProperty(`--${name}`, `${pixels}px`);
window.addEventListener("message", (event: MessageEvent<LineageState>) => receive(event.data));
window.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") send({ type: "select" });
});
host.postMessage("ready");
