// Keeps the lineage view on the current model, and up to date with edits.
import * as vscode from "vscode";
import type { LineageRequest, LineageState } from "./messages";
import { fileOf, reveal, toRange, type Target } from "./models";
import { notify } from "./notify";
import { Panel } from "./panel";
import type { ColumnRef, ModelLineage, Subject } from "./protocol";
import { about, type Server } from "./server";

export class LineagePanel extends Panel<LineageState, LineageRequest> {
  private subject?: Subject;
  private selected?: ColumnRef;
  private refreshing = false;
  private stale = false;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
  ) {
    super("lineage", extension, { depth: { upstream: 2, downstream: 2 }, pinned: false });
    this.disposables.push(
      server.onDidChange(() => (this.subject ? this.refresh() : this.follow(fileOf(undefined)))),
      vscode.window.onDidChangeActiveTextEditor(async (editor) => {
        if (!this.state.pinned) await this.follow(editor?.document.uri);
      }),
    );
  }

  async open(target: Target): Promise<void> {
    await this.follow(fileOf(target));
    await this.reveal();
  }

  protected override shown(): void {
    super.shown();
    void (this.subject ? this.refresh() : this.follow(fileOf(undefined)));
  }

  protected async handle(request: LineageRequest): Promise<void> {
    switch (request.type) {
      case "open":
        return this.openSource(request.node, request.column);
      case "select":
        this.selected = request.column;
        break;
      case "focus":
        this.subject &&= { ...this.subject, node: request.node };
        break;
      case "depth":
        this.state = { ...this.state, depth: request.depth };
        break;
      case "pin":
        this.state = { ...this.state, pinned: request.pinned };
        if (!request.pinned) await this.follow(fileOf(undefined));
    }
    return this.refresh();
  }

  /** A file that is no model's leaves the view where it is. */
  private async follow(file: vscode.Uri | undefined): Promise<void> {
    if (file?.scheme !== "file" || !(await this.server.peek("rocky/columns", about(file)))) return;
    this.subject = about(file);
    await this.refresh();
  }

  /** One refresh runs at a time, so that the last to be shown is the newest. */
  private async refresh(): Promise<void> {
    this.stale = true;
    if (this.refreshing) return;
    this.refreshing = true;
    while (this.stale && this.visible && this.subject) {
      this.stale = false;
      const { subject } = this;
      const graph = await this.server.peek("rocky/modelLineage", { ...subject, ...this.state.depth });
      const trace = graph && (await this.trace(subject, graph));
      this.show({ ...this.state, graph, trace });
    }
    this.refreshing = false;
  }

  /** The selection outlasts its column, which may be gone only for a keystroke. */
  private async trace(subject: Subject, { nodes }: ModelLineage): Promise<LineageState["trace"]> {
    const { selected } = this;
    const holder = nodes.find(({ id }) => id === selected?.node);
    if (!selected || !holder?.columns.some(({ name }) => name === selected.column)) return undefined;
    const lineage = await this.server.peek("rocky/columnLineage", {
      ...subject,
      ...selected,
      within: nodes.map(({ id }) => id),
    });
    return lineage && { ...selected, ...lineage };
  }

  private async openSource(id: string, column?: string): Promise<void> {
    const node = this.state.graph?.nodes.find((candidate) => candidate.id === id);
    const location = node?.columns.find(({ name }) => name === column)?.location;
    if (location) await reveal(new vscode.Location(vscode.Uri.parse(location.uri), toRange(location.range)));
    else if (node?.uri) await vscode.window.showTextDocument(vscode.Uri.parse(node.uri));
    else if (node) notify("Information", `${node.name} is a table in the warehouse, and has no file in the project.`);
  }
}
