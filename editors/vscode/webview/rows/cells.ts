// How values read, and how they compare.
import type { Cell } from "../../src/messages";

export interface Order {
  column: number;
  descending: boolean;
}

export function cellText(cell: Cell): string {
  if (cell === null) return "NULL";
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** Fits text on a line, and shows the characters that would hide, or reorder their neighbours. */
export function oneLine(text: string, longest = 300): string {
  const shown = text.length > longest ? `${text.slice(0, longest)}…` : text;
  return shown
    .replace(/\r?\n/g, "↵")
    .replaceAll("\t", "⇥")
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");
}

const nonFinite = new Map([
  ["inf", Infinity],
  ["-inf", -Infinity],
]);

/** Compares as doubles and, where those tie, digit by digit. NaN is the greatest, as in DuckDB. */
function compareNumbers(a: string, b: string): number {
  const [x = 0, y = 0] = [a, b].map((text) => nonFinite.get(text) ?? Number(text));
  if (Number.isNaN(x) || Number.isNaN(y)) return Number(Number.isNaN(x)) - Number(Number.isNaN(y));
  if (x !== y) return x < y ? -1 : 1;
  if (![a, b].every((text) => /^-?\d*\.?\d+$/.test(text))) return 0;
  const scaled = (text: string) => {
    const [whole = "", fraction = ""] = text.split(".");
    return BigInt(whole + fraction.padEnd(a.length + b.length, "0"));
  };
  return Math.sign(Number(scaled(a) - scaled(b)));
}

const collator = new Intl.Collator();

/** Returns the rows' indexes in order. NULL comes last either way. */
export function sortRows(rows: Cell[][], { column, descending }: Order, numeric: boolean): number[] {
  const compare = numeric ? compareNumbers : collator.compare;
  const keys = rows.map((row) => row[column] ?? null).map((cell) => (cell === null ? null : cellText(cell)));
  return [...rows.keys()].sort((i, j) => {
    const [a = null, b = null] = [keys[i], keys[j]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return descending ? compare(b, a) : compare(a, b);
  });
}
