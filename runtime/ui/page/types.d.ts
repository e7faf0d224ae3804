// What the executable sends: the diagram of `codegen/src/diagram/json.rs`, and the rest of `../src/live.rs`.

interface Diagram {
  name: string;
  groups: { title: string; meter: string | null }[];
  nodes: DiagramNode[];
  edges: DiagramEdge[];
}

interface DiagramNode {
  kind: "topic" | "schedule" | "input" | "output" | "junction" | "step" | "state" | "resource";
  title: string;
  detail: string;
  group: number | null;
  depth: number;
  caption: string | null;
  meter: string | null;
  topic: number | null;
  code: string | null;
  place: string | null;
}

interface DiagramEdge {
  from: number;
  to: number;
  carries: "records" | "deadLetters" | "access";
  type: string | null;
  condition: string | null;
  meter: string | null;
}

type Measure =
  | "received"
  | "sent"
  | "errors"
  | "failed"
  | "misses"
  | "lag"
  | "keys"
  | "late"
  | "deadLetters"
  | "openWindows"
  | "watermark"
  | "disconnected";

interface Counts {
  status: "Starting" | "Ready" | "Disconnected" | "Stopping";
  seconds: number;
  /** The run's totals are under the empty key. A count of zero is left out. */
  meters: Record<string, Partial<Record<Measure, number>>>;
}

/** Counts that are added up. */
type Tally = [meter: string, measure: Measure][];

interface Details {
  error?: { text: string; time: number } | null;
  medianNanos?: number | null;
  records?: Sample[];
  columns?: string[];
  rows?: string[][];
}

interface Sample {
  time: number;
  position: [partition: number, offset: number] | null;
  key: string | null;
  value: string;
  size: number;
  error: string | null;
}
