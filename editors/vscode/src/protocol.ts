// The language server's custom requests, as docs/requests.md defines them.
import type { Location, Range } from "vscode-languageclient";

export interface Subject {
  textDocument: { uri: string };
  node?: string;
}

export interface Table {
  id: string;
  kind: "model" | "source";
  name: string;
  uri?: string;
  target?: string;
  strategy?: string;
  intent?: string;
  errors: number;
  warnings: number;
}

export interface Column {
  name: string;
  type?: string;
  nullable: boolean;
  location?: Location;
}

export interface TableColumns extends Table {
  columns: Column[];
  complete: boolean;
}

export interface Cte {
  name: string;
  range: Range;
  selectionRange: Range;
  nested: boolean;
}

export interface LineageNode extends TableColumns {
  distance: number;
  hiddenUpstream: number;
  hiddenDownstream: number;
}

export interface ModelLineage {
  focus: string;
  nodes: LineageNode[];
  edges: { from: string; to: string }[];
}

export interface ColumnRef {
  node: string;
  column: string;
}

export interface ColumnEdge {
  from: ColumnRef;
  to: { node: string; column?: string };
  role: "value" | "filter" | "join" | "group" | "order";
  transform?: "direct" | "cast" | "expression" | "aggregation" | "window";
  guessed?: true;
}

export interface ColumnLineage {
  upstream: ColumnEdge[];
  downstream: ColumnEdge[];
  hidden: number;
}

export interface Project {
  root: string;
  config?: string;
  models: number;
  errors: number;
  warnings: number;
  schemaCache: { enabled: boolean; tables: number; expired: number; updatedAt?: string };
}

export interface Depth {
  upstream: number;
  downstream: number;
}

/** Each method's parameters and result. */
export interface Requests {
  "rocky/compiledSql": [Subject, { model: string; sql: string }];
  "rocky/columns": [Subject, TableColumns];
  "rocky/ctes": [Subject, Cte[]];
  "rocky/modelLineage": [Subject & Depth, ModelLineage];
  "rocky/columnLineage": [Subject & { column: string; within: string[] }, ColumnLineage];
  "rocky/models": [Subject, { project: Project; models: Table[] }];
}
