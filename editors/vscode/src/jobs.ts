// Runs a command of rocky with progress, and shows how it failed.
import * as vscode from "vscode";
import type { Cli } from "./cli";
import { locate, reveal } from "./models";
import { notify, type Actions } from "./notify";
import { isWithin } from "./programs";
import { withProgress } from "./progress";
import { failuresOf, headline, logRecord, parseObject, type Built, type Failure, type Report } from "./reports";

export class Jobs implements vscode.Disposable {
  private readonly builds = new Map<string, Built>();
  private readonly built = new vscode.EventEmitter<void>();
  readonly onDidBuild = this.built.event;
  private readonly problems = vscode.languages.createDiagnosticCollection("rocky run");
  private readonly onEdit = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (contentChanges.length > 0) this.problems.delete(document.uri);
  });

  constructor(private readonly cli: Cli) {}

  lastBuild(root: vscode.Uri, model: string): Built | undefined {
    return this.builds.get(`${root.toString()} ${model}`);
  }

  /** Gives the report if the command succeeded. The title names it to the user, as in "Run orders". */
  async run(root: vscode.Uri, title: string, args: string[]): Promise<Report | undefined> {
    if (vscode.workspace.isTrusted && !(await saveFiles(root))) return undefined;
    const abort = new AbortController();
    const exit = await withProgress(title, abort, (tell) => {
      let finished = 0;
      const onStderr = (line: string) => {
        const model = logRecord(line)?.model;
        if (model !== undefined) tell(`${++finished} done (${model})`);
      };
      return this.cli.run(root, { args, signal: abort.signal, onStderr });
    });
    if (!exit) return undefined;
    const report: Report = parseObject(exit.stdout) ?? {};
    const failures = failuresOf(exit, report);
    if (report.materializations) this.record(root, report.materializations, failures);
    if (failures.length === 0) return report;
    if (abort.signal.aborted) notify("Information", `${title} was cancelled.`);
    else this.report(root, title, failures);
    return undefined;
  }

  dispose(): void {
    vscode.Disposable.from(this.built, this.problems, this.onEdit).dispose();
  }

  private record(root: vscode.Uri, built: Built[], failures: Failure[]): void {
    for (const build of built) this.builds.set(`${root.toString()} ${build.model}`, build);
    this.built.fire();
    this.problems.clear();
    for (const { place, message, fromWarehouse } of failures) {
      if (!place || !fromWarehouse) continue;
      const { uri, range } = locate(root, place);
      const problem = new vscode.Diagnostic(range.with({ end: range.end.with({ character: 1 << 16 }) }), message);
      problem.source = "rocky run";
      this.problems.set(uri, [problem]);
    }
  }

  private report(root: vscode.Uri, title: string, failures: Failure[]): void {
    for (const { place, message } of failures) {
      // The output view makes a link of an absolute path.
      const link = place ? `${locate(root, place).uri.fsPath}:${place.line}:${place.col} ` : "";
      this.cli.output.appendLine(link + message);
    }
    const first = failures.find((failure) => failure.place) ?? failures[0];
    if (!first) return;
    const { place } = first;
    const actions: Actions = place ? { "Go to Line": () => reveal(locate(root, place)) } : {};
    actions["Show Output"] = () => this.cli.output.show();
    const more = failures.length > 1 ? ` (and ${failures.length - 1} more)` : "";
    notify("Error", `${title} failed: ${headline(first)}${more}`, actions);
  }
}

/** rocky reads the disk, and must not build other text than the user sees. */
async function saveFiles(root: vscode.Uri): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) =>
      isDirty && uri.scheme === "file" && isWithin(root.fsPath, uri.fsPath) && /\.(sql|rocky|toml)$/i.test(uri.path),
  );
  return (await Promise.all(unsaved.map((document) => document.save()))).every(Boolean);
}
