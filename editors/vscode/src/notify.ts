// Every notification goes through here, since its text may hold users' names and data.
import * as vscode from "vscode";
import { unlinked } from "./words";

/** Buttons by their labels. */
export type Actions = Record<string, () => unknown>;

/** Does not wait for an answer, which may never come. */
export function notify(level: "Information" | "Warning" | "Error", message: string, actions: Actions = {}): void {
  void vscode.window[`show${level}Message`](unlinked(message), ...Object.keys(actions)).then((chosen) =>
    chosen === undefined ? undefined : actions[chosen]?.(),
  );
}
