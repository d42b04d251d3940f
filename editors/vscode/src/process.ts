// Runs a program. No shell takes part, so an argument is never more than text.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export interface Invocation {
  args: string[];
  cwd: string;
  stdin?: string;
  signal: AbortSignal;
  onStderr?: (line: string) => void;
}

export interface Exit {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string[];
}

const patienceMs = 10_000;

/** On abort the program is interrupted, so that it can roll back, and killed only if it does not end. */
export function runProgram(program: string, { args, cwd, stdin, signal, onStderr }: Invocation): Promise<Exit> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: string[] = [];
    let killer: NodeJS.Timeout | undefined;
    const interrupt = () => {
      child.kill("SIGINT");
      killer = setTimeout(() => child.kill("SIGKILL"), patienceMs);
    };
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);

    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    createInterface({ input: child.stderr }).on("line", (line) => {
      stderr.push(line);
      onStderr?.(line);
    });
    // A program that ends without reading its input says why on stderr.
    child.stdin.on("error", () => undefined).end(stdin);
    child.on("error", reject).on("close", (code) => {
      clearTimeout(killer);
      signal.removeEventListener("abort", interrupt);
      resolve({ code, stdout: Buffer.concat(stdout).toString(), stderr });
    });
  });
}
