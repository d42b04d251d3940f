import assert from "node:assert/strict";
import { test } from "node:test";
import { byFolder } from "../../src/folders";
import type { LineageNode, ModelLineage } from "../../src/protocol";
import { arrange, portY } from "../../webview/lineage/layout";
import { light } from "../../webview/lineage/trace";

function node(id: string, columns = 3): LineageNode {
  const counts = { errors: 0, warnings: 0, distance: 0, hiddenUpstream: 0, hiddenDownstream: 0 };
  const list = Array.from({ length: columns }, (_, i) => ({ name: `c${i}`, nullable: true }));
  return { id, name: id, kind: "model", complete: true, columns: list, ...counts };
}

function graphOf(nodes: LineageNode[], ...edges: string[]): ModelLineage {
  return { focus: "a", nodes, edges: edges.map(([from = "", to = ""]) => ({ from, to })) };
}

test("readers stand to the right, no cards overlap, and a long line goes round", () => {
  const graph = graphOf([node("a"), node("b", 20), node("c"), node("d")], "ab", "ac", "bd", "cd", "ad");
  const scene = arrange(graph, () => "open");
  const [a, b, c, d] = scene.cards.values();
  assert.ok(a && b && c && d);
  assert.ok(a.x + a.width < b.x && b.x + b.width < d.x);
  assert.ok(b.y + b.height < c.y || c.y + c.height < b.y);
  assert.deepEqual(scene.via("a", "b"), []);
  const [gap, ...others] = scene.via("a", "d");
  assert.ok(gap && others.length === 0);
  for (const card of [b, c]) assert.ok(gap.y < card.y || gap.y > card.y + card.height);
});

test("a cycle is laid out", () => {
  assert.equal(arrange(graphOf([node("a"), node("b")], "ab", "ba"), () => "closed").cards.size, 2);
});

test("a wide model shows its first columns, and those that are lit", () => {
  const from = { node: "a", column: "c9999" };
  const lit = light({
    ...from,
    hidden: 0,
    upstream: [],
    downstream: [{ from, to: { node: "b", column: "c2" }, role: "value" }],
  });
  const scene = arrange(graphOf([node("a", 10_000), node("b")], "ab"), (id) => (id === "a" ? "open" : "closed"), lit);
  const [a, b] = scene.cards.values();
  assert.ok(a && b);
  assert.deepEqual([a.columns.length, a.columns.at(-1)?.name, a.footer], [13, "c9999", true]);
  assert.deepEqual(
    b.columns.map(({ name }) => name),
    ["c2"],
  );
  assert.ok(portY(b) < portY(b, "c2") && portY(b, "c2") < b.y + b.height);
});

test("a filter is lit downstream, and not upstream", () => {
  const filter = (from: string, to: string) => ({
    from: { node: from, column: "c0" },
    to: { node: to },
    role: "filter" as const,
  });
  const lit = light({
    node: "b",
    column: "c0",
    hidden: 0,
    upstream: [filter("a", "b")],
    downstream: [filter("b", "c")],
  });
  assert.deepEqual([...lit.columns.keys()], ["b", "c"]);
  assert.equal(lit.columns.get("b")?.get("c0"), "selected");
});

test("the tree starts at the folder that holds every model", () => {
  const uris = ["file:///p/models/a%20b/x.sql", "file:///p/models/a%20b/deep/y.sql", "file:///p/models/z.sql"];
  const root = byFolder(uris.map((uri) => ({ ...node("m"), uri, errors: 1 })));
  assert.deepEqual([root.name, root.models.length, root.folders.get("a b")?.errors], ["models", 1, 2]);
});
