// The links above a model and each of its CTEs.
import * as vscode from "vscode";
import type { Jobs } from "./jobs";
import { modelAt, toRange, type Model } from "./models";
import { about, settings, type Server } from "./server";
import { counted, duration } from "./words";

const top = new vscode.Range(0, 0, 0, 0);

export function registerLenses(server: Server, jobs: Jobs): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const refresh = () => changed.fire();
  const selector = [
    { scheme: "file", language: "rocky" },
    { scheme: "file", pattern: "**/*.sql" },
  ];
  return vscode.Disposable.from(
    changed,
    server.onDidChange(refresh),
    jobs.onDidBuild(refresh),
    vscode.workspace.onDidChangeConfiguration(refresh),
    vscode.languages.registerCodeLensProvider(selector, {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses({ uri }) {
        const model = await modelAt(server, uri);
        if (!model) return [];
        const views = [
          lens(top, "Lineage", "rocky.showLineage", uri),
          lens(top, "Compiled SQL", "rocky.showCompiledSql", uri),
        ];
        if (!vscode.workspace.isTrusted) return views;
        return [
          lens(top, "$(play) Run", "rocky.codeLens.runModel", uri),
          lens(top, "Preview", "rocky.previewModel", uri),
          ...views,
          ...costLenses(jobs, model),
          ...(await cteLenses(server, uri)),
        ];
      },
    }),
  );
}

function lens(range: vscode.Range, title: string, command: string, ...args: unknown[]): vscode.CodeLens {
  return new vscode.CodeLens(range, { title, command, arguments: args });
}

function costLenses(jobs: Jobs, { root, name }: Model): vscode.CodeLens[] {
  const build = settings().get("costAnnotations.enabled") ? jobs.lastBuild(root, name) : undefined;
  if (!build) return [];
  const rows = build.rows_copied === null ? "" : `${counted(build.rows_copied, "row")} in `;
  return [lens(top, `last build: ${rows}${duration(build.duration_ms)}`, "")];
}

/** A CTE is previewed by name, so one that shares its name with another has a lens only if it is the outer one. */
async function cteLenses(server: Server, uri: vscode.Uri): Promise<vscode.CodeLens[]> {
  const ctes = (await server.peek("rocky/ctes", about(uri))) ?? [];
  return ctes
    .filter((cte) => !cte.nested || !ctes.some((other) => other !== cte && other.name === cte.name))
    .map((cte) => lens(toRange(cte.selectionRange), `Preview ${cte.name}`, "rocky.previewCte", uri, cte.name));
}
