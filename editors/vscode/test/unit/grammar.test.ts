import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import { parseRawGrammar, Registry } from "vscode-textmate";

test("VS Code's tokenizer gives each part of .rocky its scope", async () => {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const file = join(__dirname, "../../../syntaxes/rocky.tmLanguage.json");
  const loadGrammar = () => Promise.resolve(parseRawGrammar(readFileSync(file, "utf8"), file));
  const grammar = await new Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar }).loadGrammar("source.rocky");
  const line = `left join raw.docks derive { n1: left(x, 1_000), d: @2027-05-09, s: '--', w: 6..current } -- from`;
  const scopes = grammar
    ?.tokenizeLine(line, null)
    .tokens.flatMap(({ startIndex, endIndex, scopes: [, scope] }) =>
      scope ? [`${line.slice(startIndex, endIndex)} ${scope.replace(".rocky", "")}`] : [],
    );
  for (const expected of [
    "left join keyword.control",
    "raw.docks entity.name.type",
    "n1 variable.other.property",
    "left entity.name.function",
    "1_000 constant.numeric",
    "@2027-05-09 constant.numeric.date",
    "-- string.quoted.single",
    "6 constant.numeric",
    "current keyword.other",
    "-- from comment.line.double-dash",
  ])
    assert.ok(scopes?.includes(expected), `${expected} is not among ${String(scopes)}`);
});
