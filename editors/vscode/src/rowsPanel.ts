// Runs previews and profiles, and shows the latest in the grid.
import * as vscode from "vscode";
import type { Cli } from "./cli";
import { failureHeading, previewGrid, profileGrid, type Preview, type PreviewFailure, type Profile } from "./grids";
import type { Grid, RowsRequest, RowsState } from "./messages";
import { locate, reveal, type Model } from "./models";
import { Panel } from "./panel";
import type { PipelineCommands } from "./pipelineCommands";
import type { Exit } from "./process";
import { complaint, parseObject } from "./reports";
import { requireTrust, settings } from "./server";
import { messageOf } from "./words";

interface Query {
  model: Model;
  /** Follows the model's name in the title. */
  part?: string;
  run(signal: AbortSignal): Promise<Exit | undefined>;
  grid(result: object): Grid;
}

export class RowsPanel extends Panel<RowsState, RowsRequest> {
  private query?: Query;
  private running?: AbortController;
  private fault?: vscode.Location;

  constructor(
    extension: vscode.Uri,
    private readonly cli: Cli,
    private readonly pipeline: PipelineCommands,
  ) {
    super("rows", extension, { status: "empty" });
  }

  preview(model: Model, cte?: string): Promise<void> {
    const run = async (signal: AbortSignal) => {
      const config = settings(model.uri);
      const args = [
        "preview",
        "rows",
        `--model=${model.name}`,
        "--stdin",
        `--limit=${config.get("preview.rowLimit", 100)}`,
      ];
      if (cte !== undefined) args.push(`--cte=${cte}`);
      if (config.get("preview.allowWarehouse")) args.push("--allow-warehouse");
      const document = await vscode.workspace.openTextDocument(model.uri);
      return this.cli.run(model.root, { args, stdin: document.getText(), signal });
    };
    return this.load({ model, part: cte, run, grid: (result) => previewGrid(result as Preview) });
  }

  profile(model: Model): Promise<void> {
    const run = (signal: AbortSignal) => this.cli.run(model.root, { args: ["profile", "--", model.name], signal });
    return this.load({ model, part: "profile", run, grid: (result) => profileGrid(result as Profile) });
  }

  protected async handle({ type }: RowsRequest): Promise<void> {
    const { query } = this;
    if (!query) return;
    if (type === "cancel") this.running?.abort();
    if (type === "open" && this.fault) await reveal(this.fault);
    if (type === "refresh" || (type === "buildUpstream" && (await this.pipeline.runUpstream(query.model))))
      await this.load(query);
  }

  /** A new query ends the one before it. */
  private async load(query: Query): Promise<void> {
    if (!requireTrust()) return;
    this.running?.abort();
    const running = (this.running = new AbortController());
    this.query = query;
    const names = { title: query.model.name, part: query.part };
    this.show({ ...names, status: "loading" });
    void this.reveal();

    const exit = await query
      .run(running.signal)
      .catch((error: unknown): Exit => ({ code: 1, stdout: "", stderr: [messageOf(error)] }));
    if (this.running !== running) return;
    const result = exit && parseObject(exit.stdout);
    if (exit?.code === 0 && result) {
      this.show({ ...names, status: "done", grid: query.grid(result) });
    } else if (!exit || running.signal.aborted) {
      this.show({ ...names, status: "failed", failure: { heading: "Cancelled", message: "" } });
    } else {
      const { error_kind, message = complaint(exit), span }: PreviewFailure = result ?? {};
      this.fault = span && locate(query.model.root, span);
      const failure = {
        heading: failureHeading(error_kind),
        message,
        place: span && `${span.file}:${span.line}`,
        canBuildUpstream: error_kind === "upstream_not_materialized",
      };
      this.show({ ...names, status: "failed", failure });
    }
  }
}
