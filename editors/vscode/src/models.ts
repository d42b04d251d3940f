// Works out which model or project a command is about.
import * as vscode from "vscode";
import { notify } from "./notify";
import type { Place } from "./reports";
import { about, rootOf, type Server } from "./server";

export interface Model {
  name: string;
  uri: vscode.Uri;
  root: vscode.Uri;
}

/** What a command is given: a file by a lens or a menu, an item by the tree, or nothing by the palette. */
export type Target = vscode.Uri | { uri: vscode.Uri } | undefined;

export function fileOf(target: Target): vscode.Uri | undefined {
  const uri = target instanceof vscode.Uri ? target : target?.uri;
  // With the focus in a panel, the model is still in sight.
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return uri ?? editors.find((editor) => editor?.document.uri.scheme === "file")?.document.uri;
}

/** A sidecar or a contract stands for its model. */
export async function modelAt(server: Server, file: vscode.Uri | undefined): Promise<Model | undefined> {
  const table = file?.scheme === "file" ? await server.peek("rocky/columns", about(file)) : undefined;
  if (!table?.uri) return undefined;
  const uri = vscode.Uri.parse(table.uri);
  // A model may lie outside its project's folder.
  const project = server.projectOf(uri) ?? (await server.peek("rocky/models", about(uri)))?.project;
  return project && { name: table.name, uri, root: rootOf(project) };
}

export async function requireModel(server: Server, target: Target): Promise<Model | undefined> {
  const model = await modelAt(server, fileOf(target));
  if (!model) explainAbsence(server, "Open a model's .sql or .rocky file first.");
  return model;
}

export async function requireProject(server: Server): Promise<vscode.Uri | undefined> {
  const current = server.projectOf(fileOf(undefined));
  const roots = (current ? [current] : server.projects).map(rootOf);
  if (roots.length === 0) explainAbsence(server, "Open a file of a Rocky project first.");
  if (roots.length < 2) return roots[0];
  const items = roots.map((root) => ({ label: vscode.workspace.asRelativePath(root), root }));
  return (await vscode.window.showQuickPick(items, { title: "Which project?" }))?.root;
}

function explainAbsence(server: Server, advice: string): void {
  if (server.running) notify("Information", advice);
  else notify("Warning", "Rocky's language server is not running.", { "Start It": () => server.restart() });
}

export function locate(root: vscode.Uri, { file, line, col }: Place): vscode.Location {
  const uri = /^([A-Za-z]:)?[\\/]/.test(file) ? vscode.Uri.file(file) : vscode.Uri.joinPath(root, file);
  return new vscode.Location(uri, new vscode.Position(Math.max(line - 1, 0), Math.max(col - 1, 0)));
}

export function toRange({ start, end }: Record<"start" | "end", { line: number; character: number }>): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export async function reveal({ uri, range }: vscode.Location): Promise<void> {
  await vscode.window.showTextDocument(uri, { selection: range });
}

/** Keeps the context key that menus test. */
export function trackActiveModel(server: Server): vscode.Disposable {
  const update = async () => {
    const file = vscode.window.activeTextEditor?.document.uri;
    const table = file?.scheme === "file" ? await server.peek("rocky/columns", about(file)) : undefined;
    if (file === vscode.window.activeTextEditor?.document.uri) {
      await vscode.commands.executeCommand("setContext", "rocky.isModel", table !== undefined);
    }
  };
  return vscode.Disposable.from(vscode.window.onDidChangeActiveTextEditor(update), server.onDidChange(update));
}
