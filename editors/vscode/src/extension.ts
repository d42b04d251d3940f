// The extension shows what the language server and the rocky program say. It never reads SQL itself.
import type * as vscode from "vscode";
import { Cli } from "./cli";
import { registerCommands } from "./commands";
import { onProjectFound } from "./detect";
import { Jobs } from "./jobs";
import { registerLenses } from "./lenses";
import { LineagePanel } from "./lineagePanel";
import { trackActiveModel } from "./models";
import { PipelineCommands } from "./pipelineCommands";
import { RowsPanel } from "./rowsPanel";
import { Server } from "./server";
import { SqlViews } from "./sqlViews";
import { registerStatus } from "./status";
import { ModelTree } from "./tree";

let active: Server | undefined;

export function activate({ extensionUri, subscriptions }: vscode.ExtensionContext): void {
  const server = (active = new Server(extensionUri));
  const cli = new Cli(server);
  const jobs = new Jobs(cli);
  const sql = new SqlViews(server);
  const pipeline = new PipelineCommands(cli, jobs, sql);
  const rows = new RowsPanel(extensionUri, cli, pipeline);
  const lineage = new LineagePanel(extensionUri, server);
  const tree = new ModelTree(server);
  subscriptions.push(server, cli, jobs, sql, rows, lineage, tree);
  subscriptions.push(
    registerCommands({ server, cli, pipeline, sql, rows, lineage, tree }),
    registerLenses(server, jobs),
    registerStatus(server),
    trackActiveModel(server),
    onProjectFound(() => server.restart()),
  );
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
