// Shows that work is under way.
import * as vscode from "vscode";
import { unlinked } from "./words";

/** A notification for work that ends sooner than this would only flicker. */
const quietMs = 1000;

/** Spins in the status bar at once, and if the work lasts, shows a notification that can cancel it. */
export async function withProgress<T>(
  title: string,
  abort: AbortController,
  work: (report: (message: string) => void) => Promise<T>,
): Promise<T> {
  let shown: vscode.Progress<{ message: string }> | undefined;
  const result = work((message) => shown?.report({ message: unlinked(message) }));
  const ended = result.catch(() => undefined);
  const { Window, Notification } = vscode.ProgressLocation;
  void vscode.window.withProgress({ location: Window, title: "Rocky" }, () => ended);
  const timer = setTimeout(() => {
    void vscode.window.withProgress(
      { location: Notification, title: unlinked(title), cancellable: true },
      (progress, token) => {
        shown = progress;
        token.onCancellationRequested(() => abort.abort());
        return ended;
      },
    );
  }, quietMs);
  return result.finally(() => clearTimeout(timer));
}
