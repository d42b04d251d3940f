// Turns the results of `rocky preview rows` and `rocky profile` into grids.
import type { Cell, Grid } from "./messages";
import type { Place } from "./reports";
import { counted, duration } from "./words";

export interface Preview {
  columns: string[];
  column_types?: string[];
  masks?: Record<string, string>;
  rows: Cell[][];
  truncated: boolean;
  duration_ms: number;
}

export interface PreviewFailure {
  error_kind?: string;
  message?: string;
  span?: Place;
}

export interface Profile {
  profiled_table?: string;
  fell_back_from?: string;
  unavailable?: string;
  columns: {
    name: string;
    type: string;
    rows: number;
    nulls: number;
    null_rate: number;
    distinct: number;
    min: string | null;
    max: string | null;
    observed_values: string[];
    masked?: boolean;
  }[];
}

const numericType = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL\(.*\))$/;

export function previewGrid({ columns, column_types, masks, rows, truncated, duration_ms }: Preview): Grid {
  // A column may be called "constructor".
  const maskOf = new Map(Object.entries(masks ?? {}));
  return {
    columns: columns.map((name, i) => {
      const [type = "", mask] = [column_types?.[i], maskOf.get(name)];
      return { name, type, mask, numeric: mask === undefined && numericType.test(type) };
    }),
    rows,
    truncated,
    summary: `${truncated ? "first " : ""}${counted(rows.length, "row")} · ${duration(duration_ms)}`,
  };
}

export function profileGrid({ columns, profiled_table = "", fell_back_from, unavailable }: Profile): Grid {
  const counts = ["nulls", "% null", "distinct"];
  const table = fell_back_from === undefined ? profiled_table : `${profiled_table}, since the model is not built`;
  return {
    columns: ["column", "type", ...counts, "min", "max", "values"].map((name) => ({
      name,
      numeric: counts.includes(name),
    })),
    rows: columns.map((c) => {
      const values = c.masked ? ["***", "***", "***"] : [c.min, c.max, c.observed_values.join(", ")];
      return [c.name, c.type, c.nulls, (c.null_rate * 100).toFixed(1), c.distinct, ...values];
    }),
    truncated: false,
    summary: unavailable ?? `${counted(columns[0]?.rows ?? 0, "row")} in ${table}`,
  };
}

const headings = new Map([
  ["compile_error", "The model or its project has an error"],
  ["query_error", "The warehouse refused the query"],
  ["connection_error", "The warehouse cannot be opened"],
  ["upstream_not_materialized", "A table that it reads is not built yet"],
  ["warehouse_gated", "To preview on this warehouse, turn on the setting rocky.preview.allowWarehouse"],
  ["cte_masking_unverified", "These rows could show classified values"],
  ["unmaskable_column", "These rows could show classified values"],
]);

export function failureHeading(kind = ""): string {
  return headings.get(kind) ?? "There are no rows to show";
}
