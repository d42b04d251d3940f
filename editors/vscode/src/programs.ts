// Finds rocky and its language server.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Search {
  /** The value of rocky.server.path. */
  setting: string;
  /** The extension's own folder of programs. */
  bundled: string;
  /** The value of PATH. */
  path: string;
  folders: string[];
  trusted: boolean;
}

export interface Programs {
  rocky?: string;
  server?: { command: string; args: string[] };
}

export function isWithin(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

export function isDefault(setting: string): boolean {
  return setting === "" || setting === "rocky";
}

/** A setting that names nothing finds nothing: to fall back would run another version unseen. */
export function findPrograms(search: Search): Programs {
  const allowed = (file: string) => search.trusted || !search.folders.some((folder) => isWithin(folder, file));
  // A relative entry of PATH would be looked up in the project.
  const onPath = search.path.split(path.delimiter).filter((dir) => path.isAbsolute(dir) && allowed(dir));
  const usual = [search.bundled, ...onPath];
  if (isDefault(search.setting)) {
    const rocky = findIn(usual, "rocky");
    const server = findIn([search.bundled], "rocky-lsp") ?? findIn(onPath, "rocky-lsp") ?? rocky;
    return { rocky, server: server === undefined ? undefined : serverCommand(server) };
  }
  const named = /[\\/]/.test(search.setting) ? expand(search) : findIn(onPath, search.setting);
  if (named === undefined || !allowed(named)) return {};
  const rocky = isServerOnly(named) ? findIn([path.dirname(named), ...usual], "rocky") : named;
  return { rocky, server: serverCommand(named) };
}

function isServerOnly(program: string): boolean {
  return path.basename(program).startsWith("rocky-lsp");
}

function serverCommand(command: string): Programs["server"] {
  return { command, args: isServerOnly(command) ? [] : ["lsp"] };
}

function expand({ setting, folders }: Search): string | undefined {
  const written = setting.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  const bases = path.isAbsolute(written) ? [""] : folders;
  return findIn(
    bases.map((base) => path.resolve(base, path.dirname(written))),
    path.basename(written),
  );
}

function findIn(dirs: string[], name: string): string | undefined {
  const file = process.platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  return dirs.map((dir) => path.join(dir, file)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
