// The view of a preview or a profile.
import type { RowsFailure, RowsRequest, RowsState } from "../../src/messages";
import { button, html, keepingFocus } from "../dom";
import { icon } from "../icons";
import type { Order } from "./cells";
import "./rows.css";
import { drawTable } from "./table";

type Shown = Exclude<RowsState, { status: "empty" }>;

const host = acquireVsCodeApi();
let received = "";

function sends(type: RowsRequest["type"]): () => void {
  return () => host.postMessage({ type });
}

function toolbar(state: Shown, order?: Order): HTMLElement {
  const grid = state.status === "done" ? state.grid : undefined;
  return html(
    "header",
    { class: "toolbar" },
    html("b", { class: "clipped" }, state.title, state.part !== undefined && ` › ${state.part}`),
    html(
      "span",
      { class: "muted clipped", role: "status" },
      grid?.summary,
      grid?.truncated && order && " · only these are sorted",
    ),
    html("span", { class: "spacer" }),
    state.status === "loading"
      ? button({ class: "tool" }, sends("cancel"), icon("close"), "Cancel")
      : button(
          { class: "tool", title: "Query again, with the text that is in the editor now" },
          sends("refresh"),
          icon("refresh"),
          "Refresh",
        ),
  );
}

function drawFailure({ heading, message, place, canBuildUpstream }: RowsFailure): HTMLElement {
  return html(
    "main",
    { class: "failure", role: "alert" },
    html("h2", {}, heading),
    message !== "" && html("pre", {}, message),
    canBuildUpstream && button({ class: "action" }, sends("buildUpstream"), "Run Upstream Models"),
    place !== undefined && button({ class: "link" }, sends("open"), `Go to ${place}`),
  );
}

function content(state: Shown, order?: Order): HTMLElement {
  switch (state.status) {
    case "loading":
      return html("p", { class: "notice" }, "Running the query…");
    case "failed":
      return drawFailure(state.failure);
    case "done":
      return drawTable(state.grid, order, (next) => {
        const left = document.querySelector(".grid")?.scrollLeft;
        keepingFocus(() => draw(state, next));
        document.querySelector(".grid")?.scrollTo({ left });
      });
  }
}

function draw(state: RowsState, order?: Order): void {
  if (state.status === "empty")
    document.body.replaceChildren(
      html("p", { class: "notice" }, "Click Preview above a model or a CTE to see its rows."),
    );
  else document.body.replaceChildren(toolbar(state, order), content(state, order));
}

window.addEventListener("message", ({ data }: MessageEvent<RowsState>) => {
  // The same state comes again when the view is shown, and must not undo the user's sorting.
  const spelled = JSON.stringify(data);
  if (spelled !== received) draw(data);
  received = spelled;
});
host.postMessage("ready");
