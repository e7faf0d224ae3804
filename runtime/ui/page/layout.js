// Places boxes in columns, from left to right, so that few links cross and most are level.
// Columns that would not fit the screen wrap into bands, as words do into lines.

const BOX_GAP = 26;
const BAND_GAP = 64;
const LABEL_GAP = 3;
const LANE = 9;
const SWEEPS = 12;
/** Text is comfortable to read down to this scale, so above it nothing wraps. */
const LEGIBLE = 0.68;

/**
 * @typedef {{width: number, height: number, x: number, y: number, column: number}} Box
 * @typedef {{box: Box, offset: number}} Port A place on a box's side, so far from its top.
 * @typedef {{x: number, y: number}} Point
 * @typedef {{from: Port, to: Port}} Hop Between neighbouring columns.
 * @typedef {Hop & {label: Box, isContinuation: boolean, hops: Hop[], path: string}} Link
 * @typedef {{boxes: Box[], width: number, gap: number, x: number, band: Band}} Column
 * @typedef {{bottom: number, lanes: number}} Band
 */

/** @param {number} width @param {number} height @returns {Box} */
export function box(width, height, column = 0) {
  return { width, height, x: 0, y: 0, column };
}

/**
 * Gives every box and label its place, and every link its path.
 * @param {Box[]} boxes @param {Link[]} links @param {{width: number, height: number}} screen
 * @returns {{width: number, height: number}}
 */
export function layOut(boxes, links, screen) {
  const forward = withoutCycles(boxes, links);
  assignColumns(boxes, forward);
  const all = [...boxes, ...forward.flatMap(addWaypoints)];
  const columns = Array.from({ length: Math.max(...all.map((each) => each.column)) + 1 }, (_, index) => {
    const members = all.filter((each) => each.column === index);
    const labels = links.filter((link) => link.from.box.column === index).map((link) => link.label.width + 40);
    const [width, gap] = [Math.max(...members.map((each) => each.width)), Math.max(64, ...labels)];
    return { boxes: members, width, gap, x: 0, band: { bottom: 0, lanes: 0 } };
  });
  arrange(columns.map((column) => column.boxes), forward.flatMap(pulls));
  const size = place(bestBands(columns, screen));
  links.forEach((link) => route(link, columns));
  for (const index of columns.keys()) {
    const labels = links.filter((link) => link.from.box.column === index && link.label.height).map((link) => link.label);
    separate(labels.sort((one, other) => one.y - other.y), LABEL_GAP);
  }
  return size;
}

/** @param {Box[]} boxes @param {Link[]} links @returns {Link[]} */
function withoutCycles(boxes, links) {
  /** @type {Map<Box, "open" | "done">} */
  const seen = new Map();
  /** @type {Link[]} */
  const forward = [];
  /** @param {Box} from */
  const visit = (from) => {
    if (seen.has(from)) return;
    seen.set(from, "open");
    for (const link of links.filter((link) => link.from.box === from && seen.get(link.to.box) !== "open")) {
      forward.push(link);
      visit(link.to.box);
    }
    seen.set(from, "done");
  };
  [...boxes.filter((each) => !links.some((link) => link.to.box === each)), ...boxes].forEach(visit);
  return forward;
}

/** @param {Box[]} boxes @param {Link[]} links */
function assignColumns(boxes, links) {
  for (let early; (early = links.filter(({ from, to }) => to.box.column <= from.box.column)).length; ) {
    for (const { from, to } of early) to.box.column = Math.max(to.box.column, from.box.column + 1);
  }
  // A box with more links out than in moves up to the nearest that it feeds.
  for (const each of boxes.toSorted((one, other) => other.column - one.column)) {
    const next = links.filter((link) => link.from.box === each).map((link) => link.to.box.column);
    if (next.length > links.filter((link) => link.to.box === each).length) each.column = Math.min(...next) - 1;
  }
}

/** Keeps room for a link in each column that it passes. @param {Link} link @returns {Box[]} */
function addWaypoints(link) {
  const first = link.from.box.column + 1;
  const waypoints = Array.from({ length: link.to.box.column - first }, (_, index) => box(0, 0, first + index));
  const ports = [link.from, ...waypoints.map((box) => ({ box, offset: 0 })), link.to];
  link.hops = ports.slice(1).map((to, index) => ({ from: ports[index], to }));
  return waypoints;
}

/** The parts of one list stand side by side, and not as stairs. @param {Link} link @returns {Hop[]} */
function pulls({ from, to, hops, isContinuation }) {
  return isContinuation && hops.length === 1 ? [{ from: { ...from, offset: 0 }, to: { ...to, offset: 0 } }] : hops;
}

/** @param {Port} port @returns {number} */
const level = ({ box, offset }) => box.y + offset;

/** Orders each column and sets its heights, by drawing every box towards its neighbours. @param {Box[][]} columns @param {Hop[]} hops */
function arrange(columns, hops) {
  /** @param {Box[]} column @param {("from" | "to")[]} ends @param {boolean} mayReorder */
  const pull = (column, ends, mayReorder) => {
    for (const each of column) {
      const wishes = ends.flatMap((end) => {
        const mine = hops.filter((hop) => hop[end].box === each);
        return mine.map((hop) => level(hop[end === "to" ? "from" : "to"]) - hop[end].offset);
      });
      if (wishes.length) each.y = wishes.reduce((sum, y) => sum + y) / wishes.length;
    }
    if (mayReorder) column.sort((one, other) => one.y + one.height / 2 - other.y - other.height / 2);
    separate(column, BOX_GAP);
  };
  let best = { crossings: Infinity, order: columns };
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    if (sweep % 2) columns.toReversed().forEach((column) => pull(column, ["from"], true));
    else columns.forEach((column) => pull(column, ["to"], true));
    const crossings = countCrossings(hops);
    if (crossings < best.crossings) best = { crossings, order: columns.map((column) => [...column]) };
  }
  for (let sweep = 0; sweep < SWEEPS * 4; sweep++) best.order.forEach((column) => pull(column, ["from", "to"], false));
  // A hop that neither forks nor merges is made level, where there is room.
  for (const column of best.order) {
    for (const { from, to } of hops.filter((hop) => column.includes(hop.to.box))) {
      const rivals = hops.filter((hop) => hop.to.box === to.box || (hop.from.box === from.box && hop.from.offset === from.offset));
      if (rivals.length === 1) to.box.y = level(from) - to.offset;
    }
    separate(column, BOX_GAP);
  }
}

/** @param {Hop[]} hops @returns {number} */
function countCrossings(hops) {
  /** @param {Hop} one @param {Hop} other */
  const cross = (one, other) =>
    one.to.box.column === other.to.box.column && level(one.from) < level(other.from) && level(one.to) > level(other.to);
  return hops.reduce((sum, one) => sum + hops.filter((other) => cross(one, other)).length, 0);
}

/** Moves boxes apart by as little as can be, keeping their order. @param {Box[]} boxes @param {number} gap */
function separate(boxes, gap) {
  /** @type {{members: Box[], y: number, height: number}[]} Runs of boxes that touch. */
  const runs = [];
  for (const each of boxes) {
    let run = { members: [each], y: each.y, height: each.height + gap };
    for (let above; (above = runs.at(-1)) && above.y + above.height > run.y; runs.pop()) {
      const members = [...above.members, ...run.members];
      const y = (above.y * above.members.length + (run.y - above.height) * run.members.length) / members.length;
      run = { members, y, height: above.height + run.height };
    }
    runs.push(run);
  }
  for (const { members, y } of runs) members.reduce((top, each) => (each.y = top) + each.height + gap, y);
}

/** @param {Column[]} band @returns {{top: number, width: number, height: number}} */
function extent(band) {
  const boxes = band.flatMap((column) => column.boxes);
  const top = Math.min(...boxes.map((each) => each.y));
  const width = band.reduce((sum, column) => sum + column.width + column.gap, 0);
  return { top, width, height: Math.max(...boxes.map((each) => each.y + each.height)) - top };
}

/** @param {Column[]} columns @param {{width: number, height: number}} screen @returns {Column[][]} */
function bestBands(columns, screen) {
  let best = { scale: 0, bands: [columns] };
  for (let length = columns.length; length >= 2 && best.scale < LEGIBLE; length--) {
    const starts = [...columns.keys()].filter((index) => index % length === 0);
    const bands = starts.map((start) => columns.slice(start, start + length));
    const sizes = bands.map(extent);
    const height = sizes.reduce((sum, size) => sum + size.height + BAND_GAP, -BAND_GAP);
    const scale = Math.min(screen.width / Math.max(...sizes.map((size) => size.width)), screen.height / height);
    // A wrap makes links harder to follow, so it has to pay.
    if (scale > best.scale * (best.bands.length > 1 ? 1 : 1.25)) best = { scale, bands };
  }
  return best.bands;
}

/** @param {Column[][]} bands @returns {{width: number, height: number}} */
function place(bands) {
  let [width, y] = [0, 0];
  for (const columns of bands) {
    const { top, height } = extent(columns);
    const band = { bottom: y + height, lanes: 0 };
    let x = 0;
    for (const column of columns) {
      Object.assign(column, { x, band });
      for (const each of column.boxes) {
        if (each.width > column.width * 0.75) each.width = column.width;
        Object.assign(each, { x: Math.round(x + (column.width - each.width) / 2), y: Math.round(each.y - top + y) });
      }
      width = Math.max(width, x + column.width + (columns === bands.at(-1) ? 0 : column.gap / 2));
      x += column.width + column.gap;
    }
    y += height + BAND_GAP;
  }
  return { width, height: y - BAND_GAP };
}

/** @param {Link} link @param {Column[]} columns */
function route(link, columns) {
  link.path = `M${link.from.box.x + link.from.box.width} ${level(link.from)}`;
  for (const hop of link.hops.length ? link.hops : [link]) {
    const [left, right] = [columns[hop.from.box.column], columns[hop.to.box.column]];
    const [start, end] = [{ x: left.x + left.width, y: level(hop.from) }, { x: right.x, y: level(hop.to) }];
    let middle = { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
    if (left.band === right.band && end.x > start.x) {
      link.path += `H${start.x}C${middle.x} ${start.y} ${middle.x} ${end.y} ${end.x - 6} ${end.y}`;
    } else {
      // Back to the left, in a lane under the band.
      const shift = LANE * (left.band.lanes++ % 4);
      const [out, lane, back] = [start.x + 22 + shift, left.band.bottom + 20 + shift, end.x - 26 + shift / 2];
      const corners = [[out, start.y], [out, lane], [back, lane], [back, end.y]].map(([x, y]) => ({ x, y }));
      link.path += rounded([start, ...corners, end]);
      middle = { x: out + Math.sign(back - out) * (80 + shift * 12), y: lane };
    }
    if (hop.from === link.from) {
      Object.assign(link.label, { x: middle.x - link.label.width / 2, y: middle.y - link.label.height / 2 });
    }
  }
  link.path += `H${link.to.box.x - 1}`;
}

/** The corners between the first point and the last. @param {Point[]} points @returns {string} */
function rounded(points) {
  /** @param {Point} from @param {Point} to */
  const towards = (from, to) => {
    const share = Math.min(0.5, 12 / Math.hypot(to.x - from.x, to.y - from.y));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const corners = points.slice(1, -1);
  return corners.map((at, index) => `L${towards(at, points[index])}Q${at.x} ${at.y} ${towards(at, points[index + 2])}`).join("");
}
