// The language server's life, and the custom requests to it.
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient, State, type LanguageClientOptions, type StaticFeature } from "vscode-languageclient/node";
import { notify } from "./notify";
import { findPrograms, isDefault, isWithin, type Programs } from "./programs";
import type { Project, Requests, Subject } from "./protocol";
import { messageOf } from "./words";

const restartingSettings = ["rocky.server", "rocky.diagnostics", "rocky.inlayHints"];

export function settings(scope?: vscode.Uri): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("rocky", scope);
}

export function about(uri: vscode.Uri, node?: string): Subject {
  return { textDocument: { uri: uri.toString() }, node };
}

export function rootOf(project: Project): vscode.Uri {
  return vscode.Uri.parse(project.root);
}

export class Server implements vscode.Disposable {
  projects: Project[] = [];
  /** False until the first attempt to start it. */
  wanted = false;
  private client?: LanguageClient;
  private restarting = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when a change has been analysed, and when the server starts or stops. */
  readonly onDidChange = this.changed.event;
  readonly log = vscode.window.createOutputChannel("Rocky Language Server", { log: true });
  private readonly disposables = [
    this.changed,
    this.log,
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.wanted && this.restart()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (this.wanted && restartingSettings.some((name) => event.affectsConfiguration(name))) await this.restart();
    }),
  ];

  constructor(private readonly extension: vscode.Uri) {}

  get running(): boolean {
    return this.client?.state === State.Running;
  }

  /** Looks afresh each time, so that a program installed just now is found. */
  programs(): Programs {
    return findPrograms({
      setting: settings().get("server.path", ""),
      bundled: path.join(this.extension.fsPath, "bin"),
      path: process.env.PATH ?? "",
      folders: (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath),
      trusted: vscode.workspace.isTrusted,
    });
  }

  reportMissingProgram(): void {
    const setting = settings().get("server.path", "");
    const message = isDefault(setting)
      ? 'The rocky program was not found. Run "go install ./cmd/..." in Rocky\'s repository, or set rocky.server.path.'
      : `rocky.server.path is "${setting}", and no rocky program can be run from there.`;
    notify("Error", message, {
      "Open Setting": () => vscode.commands.executeCommand("workbench.action.openSettings", "rocky.server.path"),
      "Try Again": () => this.restart(),
    });
  }

  restart(): Promise<void> {
    this.wanted = true;
    void vscode.commands.executeCommand("setContext", "rocky.active", true);
    this.restarting = this.restarting.then(async () => {
      await this.stop();
      await this.start();
    });
    return this.restarting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  /** Gives nothing if the parameters name nothing, or there is no server. */
  async ask<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1] | undefined> {
    await this.restarting;
    if (!this.running) return undefined;
    return (await this.client?.sendRequest<Requests[M][1] | null>(method, params)) ?? undefined;
  }

  /** As ask, for a view that refreshes itself: a failure is only logged. */
  async peek<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1] | undefined> {
    try {
      return await this.ask(method, params);
    } catch (error) {
      this.log.warn(`${method}: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** The innermost project that holds a file. */
  projectOf(uri: vscode.Uri | undefined): Project | undefined {
    const holders = this.projects.filter((project) => uri && isWithin(rootOf(project).fsPath, uri.fsPath));
    return holders.sort((a, b) => b.root.length - a.root.length)[0];
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private async start(): Promise<void> {
    const { server, rocky } = this.programs();
    if (!server) {
      this.reportMissingProgram();
      this.announce([]);
      return;
    }
    // The server starts rocky to warm the schema cache.
    const env = {
      ...process.env,
      PATH: [rocky && path.dirname(rocky), process.env.PATH].filter(Boolean).join(path.delimiter),
    };
    const args = [...server.args, ...settings().get<string[]>("server.extraArgs", [])];
    // The client restarts a server that crashes, until it has done so five times in three minutes.
    const client = new LanguageClient(
      "rocky",
      "Rocky",
      { command: server.command, args, options: { env } },
      clientOptions(this.log),
    );
    client.registerFeature(customCapabilities);
    client.onNotification("rocky/didAnalyze", ({ projects }: { projects: Project[] }) => this.announce(projects));
    client.onDidChangeState(() => {
      void vscode.commands.executeCommand("setContext", "rocky.serving", this.running);
      this.announce([]);
    });
    this.client = client;
    // The client has told the user of a failure.
    await client.start().catch((error: unknown) => this.log.error(messageOf(error)));
  }

  private announce(projects: Project[]): void {
    this.projects = projects;
    this.changed.fire();
  }
}

const customCapabilities: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { rocky: { didAnalyze: true, pushDiagnostics: true } };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

function clientOptions(outputChannel: vscode.LogOutputChannel): LanguageClientOptions {
  return {
    outputChannel,
    // rocky.toml may put models in any folder, so the server decides which files are a project's.
    documentSelector: [
      { scheme: "file", language: "rocky" },
      { scheme: "file", pattern: "**/*.{sql,toml}" },
      { scheme: "file", pattern: "**/rocky.schemas.json" },
    ],
    middleware: {
      handleDiagnostics: (uri, diagnostics, next) =>
        next(uri, settings().get("diagnostics.enabled") ? diagnostics : []),
      provideInlayHints: (document, range, token, next) =>
        settings().get("inlayHints.enabled") ? next(document, range, token) : [],
      executeCommand: (command, args, next): unknown => {
        if (vscode.workspace.isTrusted || command === "rocky.lsp.applyEdit") return next(command, args);
        requireTrust();
        return undefined;
      },
    },
  };
}

/** Tells the user if the workspace is not trusted. */
export function requireTrust(): boolean {
  if (!vscode.workspace.isTrusted) {
    notify("Warning", "Rocky runs no command in a workspace that is not trusted.", {
      "Manage Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    });
  }
  return vscode.workspace.isTrusted;
}
