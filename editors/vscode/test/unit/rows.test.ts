import assert from "node:assert/strict";
import { test } from "node:test";
import { previewGrid } from "../../src/grids";
import type { Cell } from "../../src/messages";
import { pageHtml } from "../../src/page";
import { cellText, oneLine, sortRows } from "../../webview/rows/cells";

function sorted(values: Cell[], numeric: boolean, descending = false) {
  return sortRows(
    values.map((value) => [value]),
    { column: 0, descending },
    numeric,
  ).map((i) => values[i]);
}

test("numbers sort by value, to the last digit", () => {
  const ascending = [
    "-inf",
    "-1.00000000000000000002",
    "-1.00000000000000000001",
    9,
    "10.5",
    "9007199254740992",
    "9007199254740993",
    1e300,
    "inf",
    "nan",
  ];
  assert.deepEqual(sorted([null, ...ascending.toReversed()], true), [...ascending, null]);
  assert.deepEqual(sorted([null, ...ascending], true, true), [...ascending.toReversed(), null]);
  assert.deepEqual(sorted(["b", null, "10", "9", "A"], false), ["10", "9", "A", "b", null]);
});

test("a value fits one line, and hides nothing", () => {
  assert.equal(oneLine("a\r\nb\t\u202e\0"), "a↵b⇥\ufffd\ufffd");
  assert.equal(oneLine("x".repeat(1e6)).length, 301);
  assert.equal(cellText({ toString: [1, null] }), '{"toString":[1,null]}');
});

test("a column may have any name", () => {
  const masks = JSON.parse('{"__proto__": "hash"}') as Record<string, string>;
  const grid = previewGrid({
    columns: ["constructor", "__proto__"],
    masks,
    rows: [],
    truncated: false,
    duration_ms: 1,
  });
  assert.deepEqual(
    grid.columns.map(({ mask }) => mask),
    [undefined, "hash"],
  );
});

test("a page may load its own script and style, and nothing else", () => {
  const page = pageHtml("a.js", "a.css", "own:", "n");
  assert.match(page, /content="default-src 'none'; style-src own:; script-src 'nonce-n';/);
});
