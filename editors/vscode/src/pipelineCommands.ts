// The commands that check, plan and build.
import * as vscode from "vscode";
import type { Cli } from "./cli";
import type { Jobs } from "./jobs";
import type { Model } from "./models";
import { notify } from "./notify";
import { parseObject, type Report } from "./reports";
import type { SqlViews } from "./sqlViews";
import { age, counted, duration } from "./words";

export class PipelineCommands {
  constructor(
    private readonly cli: Cli,
    private readonly jobs: Jobs,
    private readonly sql: SqlViews,
  ) {}

  async compile(root: vscode.Uri, model?: string): Promise<void> {
    const args = model === undefined ? ["compile"] : ["compile", `--model=${model}`];
    const report = await this.jobs.run(root, `Compile ${model ?? "project"}`, args);
    if (report) notify("Information", `Compiled ${model ?? counted(Number(report.models), "model")} with no errors.`);
  }

  async validate(root: vscode.Uri): Promise<void> {
    if (await this.jobs.run(root, "Validate", ["validate"]))
      notify("Information", "The settings and the model graph are valid.");
  }

  async test(root: vscode.Uri): Promise<void> {
    if (await this.jobs.run(root, "Test", ["test"])) notify("Information", "The tests passed.");
  }

  async discover(root: vscode.Uri): Promise<void> {
    const report = await this.inPipeline(root, "Refresh schema cache", ["discover", "--with-schemas"]);
    if (report) notify("Information", `Learnt the columns of ${counted(report.schemas_cached ?? 0, "source table")}.`);
  }

  async run(root: vscode.Uri, model?: string): Promise<void> {
    const args = model === undefined ? ["run"] : ["run", `--model=${model}`];
    announceBuild(await this.inPipeline(root, `Run ${model ?? "project"}`, args));
  }

  /** Reports whether all that a model reads was built. */
  async runUpstream({ root, name }: Model): Promise<boolean> {
    return (
      (await this.inPipeline(root, `Run upstream of ${name}`, ["run", `--select=+${name}`, `--exclude=${name}`])) !==
      undefined
    );
  }

  async plan(root: vscode.Uri): Promise<void> {
    const plan = await this.inPipeline(root, "Plan", ["plan", "--all"]);
    const id = plan?.plan_id;
    if (id === undefined) return;
    const statements = new Set(plan?.statements?.map(({ sql }) => `${sql};\n`));
    await this.sql.showText(`plan ${id.slice(0, 8)}`, [`-- Plan ${id}\n`, ...statements].join("\n"));
    const models = Array.isArray(plan?.models) ? plan.models.length : 0;
    notify("Information", `The plan builds ${counted(models, "model")}.`, { Apply: () => this.apply(root, id) });
  }

  async apply(root: vscode.Uri, id?: string): Promise<void> {
    id ??= await pickPlan(root);
    if (id !== undefined) announceBuild(await this.jobs.run(root, "Apply", ["apply", id]));
  }

  /** Asks which pipeline is meant, if there are several. */
  private async inPipeline(root: vscode.Uri, title: string, args: string[]): Promise<Report | undefined> {
    const listing = await this.cli.run(root, { args: ["list", "pipelines"], signal: AbortSignal.timeout(30_000) });
    if (!listing) return undefined;
    const { pipelines = [] }: Report = parseObject(listing.stdout) ?? {};
    if (pipelines.length < 2) return this.jobs.run(root, title, args);
    const items = pipelines.map(({ name, pipeline_type }) => ({ label: name, description: pipeline_type }));
    const chosen = await vscode.window.showQuickPick(items, { title: `${title}: in which pipeline?` });
    return chosen && this.jobs.run(root, title, [...args, `--pipeline=${chosen.label}`]);
  }
}

function announceBuild(report: Report | undefined): void {
  if (!report) return;
  const built = report.materializations ?? [];
  const what = built.length === 1 && built[0] ? built[0].model : counted(built.length, "model");
  notify("Information", `Built ${what} in ${duration(report.duration_ms ?? 0)}.`);
}

async function pickPlan(root: vscode.Uri): Promise<string | undefined> {
  const { fs } = vscode.workspace;
  const folder = vscode.Uri.joinPath(root, ".rocky", "plans");
  const entries = await Promise.resolve(fs.readDirectory(folder)).catch(() => []);
  const names = entries.map(([name]) => name).filter((name) => /^[0-9a-f]{64}\.json$/.test(name));
  const plans = await Promise.all(
    names.map(async (name) => {
      const { mtime } = await fs.stat(vscode.Uri.joinPath(folder, name));
      return {
        id: name.slice(0, 64),
        label: name.slice(0, 8),
        description: `planned ${age(Date.now() - mtime)}`,
        mtime,
      };
    }),
  );
  if (plans.length === 0) {
    notify("Information", "There is no stored plan.", { Plan: () => vscode.commands.executeCommand("rocky.plan") });
    return undefined;
  }
  plans.sort((a, b) => b.mtime - a.mtime);
  return (await vscode.window.showQuickPick(plans, { title: "Apply which plan? This writes to the warehouse." }))?.id;
}
