// Any SQL file activates the extension, which must stay out of sight until it meets a Rocky project.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as vscode from "vscode";

function isInProject(dir: string): boolean {
  return existsSync(join(dir, "rocky.toml")) || (dirname(dir) !== dir && isInProject(dirname(dir)));
}

/** Calls back once, when a project is in the workspace, or a folder or a file of one is opened. */
export function onProjectFound(found: () => unknown): vscode.Disposable {
  let waiting = true;
  const settle = (isFound: boolean) => {
    if (!waiting || !isFound) return;
    waiting = false;
    found();
  };
  const examine = ({ uri, languageId }: vscode.TextDocument) =>
    settle(waiting && uri.scheme === "file" && (languageId === "rocky" || isInProject(dirname(uri.fsPath))));

  settle((vscode.workspace.workspaceFolders ?? []).some(({ uri }) => isInProject(uri.fsPath)));
  vscode.workspace.textDocuments.forEach(examine);
  void vscode.workspace.findFiles("**/rocky.toml", "**/node_modules/**", 1).then((files) => settle(files.length > 0));
  return vscode.workspace.onDidOpenTextDocument(examine);
}
