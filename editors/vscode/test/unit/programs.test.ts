import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, test } from "node:test";
import { runProgram } from "../../src/process";
import { findPrograms, type Search } from "../../src/programs";

const dir = mkdtempSync(join(tmpdir(), "rocky-programs-"));
const at = (name: string) => join(dir, name);
after(() => rmSync(dir, { recursive: true }));
for (const name of ["packed/rocky", "packed/rocky-lsp", "usr/rocky", "own/rocky-lsp", "work/bin/rocky"]) {
  mkdirSync(dirname(at(name)), { recursive: true });
  writeFileSync(at(name), "", { mode: 0o755 });
}
const find = (search: Partial<Search>) =>
  findPrograms({
    setting: "rocky",
    bundled: at("none"),
    path: at("usr"),
    folders: [at("work")],
    trusted: true,
    ...search,
  });

test("the setting comes first, then the package, then PATH", () => {
  assert.deepEqual(find({}), { rocky: at("usr/rocky"), server: { command: at("usr/rocky"), args: ["lsp"] } });
  assert.deepEqual(find({ bundled: at("packed") }), {
    rocky: at("packed/rocky"),
    server: { command: at("packed/rocky-lsp"), args: [] },
  });
  assert.deepEqual(find({ setting: at("own/rocky-lsp") }), {
    rocky: at("usr/rocky"),
    server: { command: at("own/rocky-lsp"), args: [] },
  });
  assert.equal(find({ bundled: at("packed"), setting: "${workspaceFolder}/bin/rocky" }).rocky, at("work/bin/rocky"));
});

test("a setting that names no program finds none", () => {
  assert.deepEqual(find({ setting: at("usr/rocket") }), {});
  assert.deepEqual(find({ setting: at("usr") }), {});
});

test("an untrusted workspace supplies no program", () => {
  assert.deepEqual(find({ trusted: false, setting: "bin/rocky" }), {});
  assert.equal(find({ trusted: false, path: [at("work/bin"), at("usr")].join(delimiter) }).rocky, at("usr/rocky"));
});

test("arguments and input reach the program as they are", async () => {
  const odd = ["$(echo x); `id` > y", "a 'b\" *"];
  const script = "console.log(JSON.stringify([...process.argv.slice(1), fs.readFileSync(0, 'utf8')]))";
  const exit = await runProgram(process.execPath, {
    args: ["-e", script, ...odd],
    cwd: dir,
    stdin: "é😀",
    signal: new AbortController().signal,
  });
  assert.deepEqual(JSON.parse(exit.stdout), [...odd, "é😀"]);
});

test("cancelling interrupts the program, and lets it finish", async () => {
  const abort = new AbortController();
  const script = "process.on('SIGINT', () => process.exit(130)); console.error('ready'); setInterval(() => {}, 1000)";
  const exit = await runProgram(process.execPath, {
    args: ["-e", script],
    cwd: dir,
    signal: abort.signal,
    onStderr: () => abort.abort(),
  });
  assert.equal(exit.code, 130);
});
