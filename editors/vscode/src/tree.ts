// The tree of projects, folders, models and columns.
import * as path from "node:path";
import * as vscode from "vscode";
import { byFolder, type Folder } from "./folders";
import { toRange } from "./models";
import type { Column, Project, Table } from "./protocol";
import { about, rootOf, type Server } from "./server";
import { counted } from "./words";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const errorColour = new vscode.ThemeColor("list.errorForeground");
/** Listing a large project at every keystroke would be wasted on the eye. */
const refreshDelayMs = 300;
const largestOpenFolder = 25;

export interface Item extends Partial<vscode.TreeItem> {
  children?: () => Item[] | Promise<Item[]>;
  /** Of a model. */
  uri?: vscode.Uri;
  /** Of a column: model.column. */
  reference?: string;
}

export class ModelTree implements vscode.TreeDataProvider<Item>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly disposables: vscode.Disposable;
  private timer?: NodeJS.Timeout;

  constructor(private readonly server: Server) {
    this.disposables = vscode.Disposable.from(
      this.changed,
      vscode.window.createTreeView("rocky.models", { treeDataProvider: this, showCollapseAll: true }),
      server.onDidChange(() => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.refresh(), refreshDelayMs);
      }),
    );
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  getTreeItem(item: Item): Item {
    return item;
  }

  getChildren(item?: Item): Item[] | Promise<Item[]> {
    if (item) return item.children?.() ?? [];
    const { projects } = this.server;
    if (projects.length === 1 && projects[0]) return this.modelsOf(projects[0]);
    return projects.map((project) => ({
      id: project.root,
      label: path.basename(rootOf(project).fsPath),
      description: counted(project.models, "model"),
      iconPath: new vscode.ThemeIcon("root-folder"),
      collapsibleState: Expanded,
      children: () => this.modelsOf(project),
    }));
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.disposables.dispose();
  }

  private async modelsOf(project: Project): Promise<Item[]> {
    const listing = await this.server.peek("rocky/models", about(rootOf(project)));
    return this.contents(byFolder(listing?.models ?? []), project.root);
  }

  private contents(parent: Folder, parentId: string): Item[] {
    const folders = [...parent.folders.values()].sort((a, b) => a.name.localeCompare(b.name));
    const folderItem = (folder: Folder): Item => ({
      id: `${parentId}\0${folder.name}`,
      label: folder.name,
      description: String(folder.count),
      iconPath: new vscode.ThemeIcon("folder-opened", folder.errors > 0 ? errorColour : undefined),
      collapsibleState: folder.count <= largestOpenFolder ? Expanded : Collapsed,
      children: () => this.contents(folder, `${parentId}\0${folder.name}`),
    });
    return [...folders.map(folderItem), ...parent.models.map((model) => this.modelItem(model, parentId))];
  }

  private modelItem(model: Table, parentId: string): Item {
    const uri = vscode.Uri.parse(model.uri ?? "");
    return {
      id: `${parentId}\0${uri.path}`,
      uri,
      label: model.name,
      description:
        model.errors > 0
          ? counted(model.errors, "error")
          : model.strategy === "full_refresh"
            ? "table"
            : model.strategy,
      tooltip: [model.target, model.intent].filter(Boolean).join("\n"),
      iconPath:
        model.errors > 0
          ? new vscode.ThemeIcon("error", errorColour)
          : new vscode.ThemeIcon(model.strategy === "view" ? "eye" : "table"),
      contextValue: "model",
      command: { title: "Open", command: "vscode.open", arguments: [uri] },
      collapsibleState: Collapsed,
      children: async () =>
        (await this.server.peek("rocky/columns", about(uri)))?.columns.map((column) => columnItem(model, column)) ?? [],
    };
  }
}

function columnItem(model: Table, { name, type = "unknown type", nullable, location }: Column): Item {
  return {
    label: name,
    description: nullable ? type : `${type} not null`,
    iconPath: new vscode.ThemeIcon("symbol-field"),
    contextValue: "column",
    reference: `${model.name}.${name}`,
    command: location && {
      title: "Open",
      command: "vscode.open",
      arguments: [vscode.Uri.parse(location.uri), { selection: toRange(location.range) }],
    },
  };
}
