import assert from "node:assert/strict";
import { test } from "node:test";
import { failuresOf, headline, type Report } from "../../src/reports";
import { statusText } from "../../src/statusText";
import { unlinked } from "../../src/words";

const headlines = (report: Report, ...stderr: string[]) =>
  failuresOf({ code: 1, stdout: "", stderr }, report).map(headline);

test("each kind of failure leads to its line", () => {
  const span = { file: "models/a.sql", line: 3, col: 8 };
  const diagnostics = [
    { severity: "Warning", message: "no", span },
    { severity: "Error", message: "bad", span },
  ];
  assert.deepEqual(headlines({ diagnostics }), ["models/a.sql:3: bad"]);
  assert.deepEqual(headlines({ messages: [{ severity: "error", message: "bad", file: "rocky.toml", line: 2 }] }), [
    "rocky.toml:2: bad",
  ]);
  const errors = [
    { model: "a", error: "models/my marts/a.sql:7: Conversion Error\nmore", failure_kind: "query-rejected" },
  ];
  assert.deepEqual(headlines({ errors }), ["models/my marts/a.sql:7: Conversion Error"]);
  const unit_tests = { results: [{}, { error: "models/b.toml:2:8: the rows are not those expected: 1 extra" }] };
  assert.deepEqual(headlines({ failures: [{ error: "models/a.sql:4: Binder Error" }], unit_tests }), [
    "models/a.sql:4: Binder Error",
    "models/b.toml:2: the rows are not those expected: 1 extra",
  ]);
  assert.deepEqual(headlines({}, "a does not compile:", "error[E039]: no column", " --> C:\\p\\a.sql:5:11"), [
    "C:\\p\\a.sql:5: no column",
  ]);
});

test("a refusal is told without the logs around it", () => {
  assert.deepEqual(headlines({}, '{"level":"WARN","msg":"old"}', "error: the file is locked"), ["the file is locked"]);
  assert.deepEqual(headlines({}, 'error: unknown command "test" for "rocky"'), [
    'this release of rocky has no "test" command',
  ]);
  assert.deepEqual(headlines({}), ["rocky exited with code 1"]);
});

test("text cannot make a link in a notification", () => {
  assert.doesNotMatch(unlinked("[a](command:x) [b]](command:y)"), /\]\(/);
});

test("the status item shows the chosen segments", () => {
  const schemaCache = { enabled: true, tables: 2, expired: 1, updatedAt: "2027-05-09T06:00:00Z" };
  const project = { root: "", models: 1200, errors: 2, warnings: 0, schemaCache };
  const now = Date.parse("2027-05-10T09:30:00Z");
  assert.equal(statusText(project, ["errors", "schemaCache"], now), "Rocky $(error) 2 · $(database) 27h ago, expired");
  assert.equal(statusText(project, ["models", "constructor"], now), "Rocky 1,200 models");
});
