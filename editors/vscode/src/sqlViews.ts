// Read-only SQL: a model's compiled query, which follows edits, and a plan's statements.
import * as vscode from "vscode";
import type { Model } from "./models";
import { about, type Server } from "./server";
import { messageOf } from "./words";

const scheme = "rocky-sql";

export class SqlViews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly disposables: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.disposables = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
      server.onDidChange(() => {
        for (const { uri } of vscode.workspace.textDocuments) {
          if (uri.scheme === scheme && uri.query) this.changed.fire(uri);
        }
      }),
    );
  }

  async showCompiled(model: Model): Promise<void> {
    const uri = vscode.Uri.from({ scheme, path: `${model.name} (compiled).sql`, query: model.uri.toString() });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  async showText(name: string, text: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme, path: `${name}.sql` });
    this.texts.set(uri.toString(), text);
    await vscode.window.showTextDocument(uri);
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (!uri.query) return this.texts.get(uri.toString()) ?? "-- Plan again to see the statements.\n";
    try {
      const compiled = await this.server.ask("rocky/compiledSql", about(vscode.Uri.parse(uri.query)));
      return `${compiled?.sql ?? "-- This model is not loaded."}\n`;
    } catch (error) {
      return `${messageOf(error).replace(/^/gm, "-- ")}\n`;
    }
  }

  dispose(): void {
    this.disposables.dispose();
  }
}
