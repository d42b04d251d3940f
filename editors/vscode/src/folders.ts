// Arranges models by the folders of their files.
import type { Table } from "./protocol";

export interface Folder {
  name: string;
  folders: Map<string, Folder>;
  models: Table[];
  /** Of the models in it and below it. */
  count: number;
  errors: number;
}

/** Returns the deepest folder that holds them all. */
export function byFolder(models: Table[]): Folder {
  const empty = (name: string): Folder => ({ name, folders: new Map(), models: [], count: 0, errors: 0 });
  let root = empty("");
  for (const model of models) {
    let folder = root;
    for (const name of (model.uri ?? "").split("/").slice(0, -1).map(decodeURIComponent)) {
      const inner = folder.folders.get(name) ?? empty(name);
      folder.folders.set(name, inner);
      folder = inner;
      folder.count++;
      folder.errors += model.errors;
    }
    folder.models.push(model);
  }
  while (root.models.length === 0 && root.folders.size === 1) root = [...root.folders.values()][0] ?? root;
  return root;
}
