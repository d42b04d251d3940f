// Writes the .vsix. If the repository's bin/ holds the programs, they go in, and the package is for this platform alone.
import { createVSIX } from "@vscode/vsce";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const repository = join("..", "..");

function bundlePrograms(): boolean {
  const programs = ["rocky", "rocky-lsp"].map((name) =>
    join("bin", process.platform === "win32" ? `${name}.exe` : name),
  );
  rmSync("bin", { recursive: true, force: true });
  if (!programs.every((program) => existsSync(join(repository, program)))) {
    console.log("Packaging without the programs. To include them, first run `go build -o bin/ ./cmd/...` at the root.");
    return false;
  }
  mkdirSync("bin");
  for (const program of programs) copyFileSync(join(repository, program), program);
  return true;
}

/** Gathers the licences of the libraries that are bundled into dist/. */
function notices(): string {
  const lock = JSON.parse(readFileSync("package-lock.json", "utf8")) as { packages: Record<string, { dev?: boolean }> };
  const bundled = Object.keys(lock.packages).filter((dir) => dir !== "" && !lock.packages[dir]?.dev);
  const licencesOf = (dir: string) => readdirSync(dir).filter((name) => /^licen[cs]e/i.test(name));
  return bundled
    .flatMap((dir) =>
      licencesOf(dir).map(
        (name) => `${dir.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(dir, name), "utf8")}`,
      ),
    )
    .join("\n\n");
}

copyFileSync(join(repository, "LICENSE"), "LICENSE");
writeFileSync("NOTICES", notices());
void createVSIX({
  packagePath: "rocky.vsix",
  target: bundlePrograms() ? `${process.platform}-${process.arch}` : undefined,
  dependencies: false,
  allowMissingRepository: true,
});
