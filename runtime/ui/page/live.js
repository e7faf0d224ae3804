// The counts of the last two minutes, and which of them tell of each node and edge.

const KEPT = 120;
/** A rate is the mean over so many polls, which evens out commits. */
const SMOOTHING = 3;

export class History {
  /** @type {Counts[]} */
  #polls = [];

  /** @param {Counts} counts */
  add(counts) {
    this.#polls = [...this.#polls.slice(1 - KEPT), counts];
  }

  /** @param {Tally} tally @returns {number} */
  total(tally) {
    return this.#sum(tally, this.#polls.length - 1);
  }

  /** @param {Tally} tally @param {number} at @returns {number} Per second. */
  rate(tally, at = this.#polls.length - 1) {
    if (at < 1) return 0;
    const since = Math.max(0, at - SMOOTHING);
    const seconds = this.#polls[at].seconds - this.#polls[since].seconds;
    return Math.max(0, (this.#sum(tally, at) - this.#sum(tally, since)) / seconds) || 0;
  }

  /** @param {Tally} tally @returns {number[]} The oldest first. */
  rates(tally) {
    return this.#polls.map((_, at) => this.rate(tally, at)).slice(1);
  }

  /** @param {Tally} tally @param {number} at @returns {number} */
  #sum(tally, at) {
    return tally.reduce((sum, [meter, measure]) => sum + (this.#polls[at]?.meters[meter]?.[measure] ?? 0), 0);
  }
}

/** @param {{meter: string | null}} owner @param {Measure} measure @returns {Tally} */
export function own({ meter }, measure) {
  return meter === null ? [] : [[meter, measure]];
}

/** @param {Diagram} diagram @param {"from" | "to"} end @param {number} node @returns {DiagramEdge[]} */
function edgesAt(diagram, end, node) {
  return diagram.edges.filter((edge) => edge[end] === node && edge.carries !== "access");
}

/** What an edge carries. It is empty where nothing counts that. @param {Diagram} diagram @param {DiagramEdge} edge @returns {Tally} */
export function trafficOn(diagram, edge) {
  const [from, to] = [diagram.nodes[edge.from], diagram.nodes[edge.to]];
  if (edge.meter !== null) return own(edge, from.kind === "topic" ? "received" : "sent");
  if (edge.carries === "access") return [];
  if (to.kind !== "junction" && edgesAt(diagram, "to", edge.to).length === 1) {
    return own(to, to.kind === "output" ? "sent" : "received");
  }
  if (edgesAt(diagram, "from", edge.from).length > 1) return [];
  if (from.kind === "junction") return trafficThrough(diagram, edge.from);
  return own(from, from.kind === "input" ? "received" : "sent");
}

/** What is written to a topic, or else read from it; what enters any other node. @param {Diagram} diagram @param {number} index @returns {Tally} */
export function trafficThrough(diagram, index) {
  const node = diagram.nodes[index];
  const arriving = edgesAt(diagram, "to", index);
  if (node.kind === "topic" || node.kind === "schedule") {
    const edges = arriving.length ? arriving : edgesAt(diagram, "from", index).slice(0, 1);
    return edges.flatMap((edge) => trafficOn(diagram, edge));
  }
  if (node.kind === "junction" && node.group === null) return arriving.flatMap((edge) => trafficOn(diagram, edge));
  return node.kind === "state" ? [] : own(node, node.kind === "output" ? "sent" : "received");
}

/** @param {Diagram} diagram @param {(edge: DiagramEdge) => boolean} reads @returns {Tally} */
export function lagOf(diagram, reads) {
  const meters = diagram.edges.filter((edge) => diagram.nodes[edge.from].kind === "topic" && reads(edge));
  return [...new Set(meters.map((edge) => edge.meter))].flatMap((meter) => own({ meter }, "lag"));
}

/** @template Answer @param {string} path @returns {Promise<Answer>} */
export async function ask(path) {
  const response = await fetch(`ui/${path}`);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  return response.json();
}
