// The status item of the current project.
import * as vscode from "vscode";
import { fileOf } from "./models";
import { settings, type Server } from "./server";
import { statusText, statusTooltip } from "./statusText";

export function registerStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Rocky";
  const update = () => {
    if (!server.wanted) return;
    const project = server.projectOf(fileOf(undefined)) ?? server.projects[0];
    if (project) {
      item.text = statusText(project, settings().get("statusBar.segments", []), Date.now());
      item.tooltip = statusTooltip(project);
      item.command = project.schemaCache.enabled ? "rocky.discover" : "rocky.commandPalette";
    } else {
      item.text = server.running ? "Rocky" : "Rocky $(debug-disconnect)";
      item.tooltip = server.running
        ? "No project is loaded yet."
        : "The language server is not running. Click to start it.";
      item.command = server.running ? "rocky.commandPalette" : "rocky.restartServer";
    }
    item.show();
  };
  const clock = setInterval(update, 60_000);
  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidChangeConfiguration(update),
    new vscode.Disposable(() => clearInterval(clock)),
  );
}
