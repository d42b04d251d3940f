// Binds the commands of package.json to what carries them out.
import * as vscode from "vscode";
import type { Cli } from "./cli";
import type { LineagePanel } from "./lineagePanel";
import { requireModel, requireProject, toRange, type Model, type Target } from "./models";
import { notify } from "./notify";
import type { PipelineCommands } from "./pipelineCommands";
import type { RowsPanel } from "./rowsPanel";
import { about, type Server } from "./server";
import type { SqlViews } from "./sqlViews";
import type { Item, ModelTree } from "./tree";

export interface Parts {
  server: Server;
  cli: Cli;
  pipeline: PipelineCommands;
  sql: SqlViews;
  rows: RowsPanel;
  lineage: LineagePanel;
  tree: ModelTree;
}

export function registerCommands({ server, cli, pipeline, sql, rows, lineage, tree }: Parts): vscode.Disposable {
  const onModel = (act: (model: Model, name?: string) => Promise<void>) => async (target: Target, name?: unknown) => {
    const model = await requireModel(server, target);
    // A menu passes things of its own after the target.
    if (model) await act(model, typeof name === "string" ? name : undefined);
  };
  const onProject = (act: (root: vscode.Uri) => Promise<void>) => async () => {
    const root = await requireProject(server);
    if (root) await act(root);
  };
  const commands: Record<string, (...args: never[]) => unknown> = {
    previewModel: onModel((model) => rows.preview(model)),
    previewCte: onModel(async (model, name) => {
      const cte = name ?? (await chooseCte(server, model));
      if (cte !== undefined) await rows.preview(model, cte);
    }),
    profileModel: onModel((model) => rows.profile(model)),
    showCompiledSql: onModel((model) => sql.showCompiled(model)),
    showLineage: (target: Target) => lineage.open(target),
    "codeLens.runModel": onModel(({ root, name }) => pipeline.run(root, name)),
    "codeLens.compileModel": onModel(({ root, name }) => pipeline.compile(root, name)),
    compile: onProject((root) => pipeline.compile(root)),
    validate: onProject((root) => pipeline.validate(root)),
    plan: onProject((root) => pipeline.plan(root)),
    apply: onProject((root) => pipeline.apply(root)),
    run: onProject((root) => pipeline.run(root)),
    test: onProject((root) => pipeline.test(root)),
    discover: onProject((root) => pipeline.discover(root)),
    refreshModels: () => tree.refresh(),
    copyColumnReference: (item?: Item) => item?.reference && vscode.env.clipboard.writeText(item.reference),
    restartServer: () => server.restart(),
    openOutputChannel: () => cli.output.show(),
    commandPalette: () => vscode.commands.executeCommand("workbench.action.quickOpen", ">Rocky: "),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, handler]) => vscode.commands.registerCommand(`rocky.${name}`, handler)),
  );
}

/** Takes the innermost CTE at the cursor, and failing that asks. */
async function chooseCte(server: Server, { uri, name }: Model): Promise<string | undefined> {
  const ctes = (await server.ask("rocky/ctes", about(uri))) ?? [];
  if (ctes.length === 0) {
    notify("Information", `${name} has no CTEs.`);
    return undefined;
  }
  const editor = vscode.window.activeTextEditor;
  const cursor = editor?.document.uri.toString() === uri.toString() ? editor.selection.active : undefined;
  const around = ctes.filter(({ range }) => cursor && toRange(range).contains(cursor));
  const innermost = around.sort((a, b) => toRange(b.range).start.compareTo(toRange(a.range).start))[0];
  return (
    innermost?.name ??
    vscode.window.showQuickPick(
      ctes.map((cte) => cte.name),
      { title: "Preview which CTE?" },
    )
  );
}
