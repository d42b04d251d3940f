// A webview in the panel. The extension holds its state, and sends all of it on every change.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { notify } from "./notify";
import { pageHtml } from "./page";
import { messageOf } from "./words";

export abstract class Panel<State, Request> implements vscode.WebviewViewProvider, vscode.Disposable {
  private view?: vscode.WebviewView;
  protected readonly disposables: vscode.Disposable[];

  constructor(
    private readonly name: "lineage" | "rows",
    private readonly extension: vscode.Uri,
    protected state: State,
  ) {
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    this.disposables = [vscode.window.registerWebviewViewProvider(`rocky.${name}`, this, options)];
  }

  protected abstract handle(request: Request): Promise<void>;

  /** Called when the page has loaded, and when it comes into sight again. */
  protected shown(): void {
    this.show(this.state);
  }

  protected get visible(): boolean {
    return this.view?.visible ?? false;
  }

  protected show(state: State): void {
    this.state = state;
    void this.view?.webview.postMessage(state);
  }

  protected async reveal(): Promise<void> {
    if (this.view) this.view.show(true);
    else await vscode.commands.executeCommand(`rocky.${this.name}.focus`, { preserveFocus: true });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = (this.view = view);
    const dist = vscode.Uri.joinPath(this.extension, "dist");
    const asset = (kind: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, `${this.name}.${kind}`)).toString();
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    webview.html = pageHtml(asset("js"), asset("css"), webview.cspSource, randomUUID());
    webview.onDidReceiveMessage((request: Request | "ready") => {
      if (request === "ready") this.shown();
      else this.handle(request).catch((error: unknown) => notify("Error", messageOf(error)));
    });
    view.onDidChangeVisibility(() => {
      if (view.visible) this.shown();
    });
    view.onDidDispose(() => (this.view = undefined));
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }
}
