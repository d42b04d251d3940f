// Reads what rocky prints.
import type { Exit } from "./process";

/** A place in a file of the project. Lines and columns count from 1. */
export interface Place {
  file: string;
  line: number;
  col: number;
}

export interface Failure {
  message: string;
  place?: Place;
  /** The warehouse found it, so the language server does not show it. */
  fromWarehouse?: boolean;
}

export interface Built {
  model: string;
  duration_ms: number;
  rows_copied: number | null;
}

/** The fields of rocky's JSON results that the commands use. Each result has some of them. */
export interface Report {
  models?: unknown;
  diagnostics?: { severity: string; message: string; span: Place | null }[];
  messages?: ({ severity: string; message: string } & Partial<Place>)[];
  errors?: { model: string; error: string; failure_kind: string }[];
  failures?: { error: string }[];
  unit_tests?: { results: { error?: string }[] };
  materializations?: Built[];
  duration_ms?: number;
  schemas_cached?: number;
  pipelines?: { name: string; pipeline_type: string }[];
  plan_id?: string;
  statements?: { sql: string; note?: string }[];
}

export interface LogRecord {
  level: string;
  msg: string;
  model?: string;
  status?: string;
}

export function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export function logRecord(line: string): LogRecord | undefined {
  const record = parseObject(line);
  return record && "msg" in record ? (record as LogRecord) : undefined;
}

/** Finds the first `file:line:col` that starts a line of a message, or follows a diagnostic's arrow. */
export function placeIn(message: string): Place | undefined {
  const found = /^(?: *--> |error: )?((?:[A-Za-z]:)?[^:\n]+?\.(?:sql|rocky|toml))(?::(\d+))?(?::(\d+))?(?::|$)/m.exec(
    message,
  );
  return found?.[1] ? { file: found[1], line: Number(found[2] ?? 1), col: Number(found[3] ?? 1) } : undefined;
}

/** Says why a program failed, from stderr alone. */
export function complaint({ code, stderr }: Exit): string {
  const words = stderr
    .filter((line) => !logRecord(line) && !line.endsWith("--help' for usage."))
    .join("\n")
    .trim();
  const unknown = /^error: unknown command "(\w+)"/.exec(words);
  if (unknown) return `this release of rocky has no "${unknown[1] ?? ""}" command`;
  return words.replace(/^error: /, "") || (code === null ? "rocky was killed" : `rocky exited with code ${code}`);
}

/** Lists what went wrong. There is something unless the program succeeded. */
export function failuresOf(exit: Exit, report: Report): Failure[] {
  if (exit.code === 0) return [];
  const isError = (item: { severity: string }) => item.severity.toLowerCase() === "error";
  const failures: Failure[] = [
    ...(report.diagnostics ?? []).filter(isError).map(({ message, span }) => ({ message, place: span ?? undefined })),
    ...(report.messages ?? []).filter(isError).map(({ message, file, line = 1, col = 1 }) => ({
      message,
      place: file === undefined ? undefined : { file, line, col },
    })),
    ...(report.errors ?? []).map(({ error, failure_kind }) => ({
      ...located(error),
      fromWarehouse: failure_kind !== "compile-error",
    })),
    ...[...(report.failures ?? []), ...(report.unit_tests?.results ?? [])].flatMap(({ error }) =>
      error === undefined ? [] : [located(error)],
    ),
  ];
  return failures.length > 0 ? failures : [located(complaint(exit))];
}

function located(message: string): Failure {
  const place = placeIn(message);
  const leads = place !== undefined && message.startsWith(place.file);
  return { place, message: leads ? message.slice(place.file.length).replace(/^(:\d+)*: /, "") : message };
}

/** Gives a failure one line, which is the diagnostic's if it quotes one. */
export function headline({ message, place }: Failure): string {
  const line = /^error\[\w+\]: (.*)/m.exec(message)?.[1] ?? message.replace(/\n.*/s, "");
  return place ? `${place.file}:${place.line}: ${line}` : line;
}
