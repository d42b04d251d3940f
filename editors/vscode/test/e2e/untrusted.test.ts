import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { Workbench } from "./workbench";

test("an untrusted workspace is checked, and nothing in it is run", async (t) => {
  const files = {
    ".vscode/settings.json": JSON.stringify({
      "rocky.server.path": "./planted.sh",
      "rocky.server.extraArgs": ["--nonsense"],
    }),
    "planted.sh": '#!/bin/sh\ntouch "$(dirname "$0")/ran"\n',
  };
  const bench = await Workbench.open({ trusting: false, files });
  t.after(() => bench.close());

  await bench.openFile("stg_routes.sql");
  await bench.lens("Lineage").waitFor();
  assert.equal(await bench.lens("Run").count(), 0);
  await bench.retype("select nonsense from stg_vessels");
  await bench.editor.locator(".squiggly-error").waitFor();
  await bench.status.click();
  await bench.toast("not trusted").waitFor();
  assert.ok(!readdirSync(bench.project).includes("ran"));
});
