// What the status item says of a project.
import type { Project } from "./protocol";
import { age, counted } from "./words";

export function statusText(project: Project, segments: string[], now: number): string {
  const { enabled, updatedAt, expired } = project.schemaCache;
  const cache =
    updatedAt === undefined ? "not cached" : age(now - Date.parse(updatedAt)) + (expired > 0 ? ", expired" : "");
  const texts = new Map([
    ["errors", project.errors > 0 ? `$(error) ${project.errors}` : "$(check)"],
    ["models", counted(project.models, "model")],
    ["schemaCache", enabled ? `$(database) ${cache}` : ""],
  ]);
  const shown = segments.map((segment) => texts.get(segment)).filter(Boolean);
  return `Rocky ${shown.join(" · ")}`.trim();
}

export function statusTooltip({ models, errors, warnings, schemaCache }: Project): string {
  const expired = schemaCache.expired > 0 ? `, ${schemaCache.expired} of them expired` : "";
  return [
    `${counted(models, "model")}, ${counted(errors, "error")}, ${counted(warnings, "warning")}.`,
    schemaCache.enabled
      ? `The schema cache holds ${counted(schemaCache.tables, "source table")}${expired}. Click to refresh it.`
      : "The schema cache is turned off in rocky.toml.",
  ].join("\n");
}
