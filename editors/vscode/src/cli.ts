// The one way in which the extension runs rocky.
import * as vscode from "vscode";
import { runProgram, type Exit, type Invocation } from "./process";
import { logRecord } from "./reports";
import { requireTrust, type Server } from "./server";

export class Cli implements vscode.Disposable {
  readonly output = vscode.window.createOutputChannel("Rocky");
  private readonly closing = new AbortController();

  constructor(private readonly server: Server) {}

  /** Gives nothing if rocky may not or cannot be run, which the user has then been told. */
  async run(root: vscode.Uri, invocation: Omit<Invocation, "cwd">): Promise<Exit | undefined> {
    if (!requireTrust()) return undefined;
    const { rocky } = this.server.programs();
    if (rocky === undefined) {
      this.server.reportMissingProgram();
      return undefined;
    }
    this.output.appendLine(`\n${root.fsPath}$ rocky ${invocation.args.join(" ")}`);
    return runProgram(rocky, {
      ...invocation,
      args: ["--output=json", ...invocation.args],
      cwd: root.fsPath,
      signal: AbortSignal.any([invocation.signal, this.closing.signal]),
      onStderr: (line) => {
        const log = logRecord(line);
        this.output.appendLine(log?.model ? `${log.model}: ${log.status ?? log.msg}` : (log?.msg ?? line));
        invocation.onStderr?.(line);
      },
    });
  }

  dispose(): void {
    this.closing.abort();
    this.output.dispose();
  }
}
