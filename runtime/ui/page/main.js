// Draws the diagram once, and then asks for the counts every second. What is chosen is in the URL's fragment.

import { byId, element, icon } from "./dom.js";
import * as format from "./format.js";
import { draw } from "./graph.js";
import { History, ask } from "./live.js";
import { open, subjectOf } from "./panel.js";
import { navigate } from "./viewport.js";

const POLL_MILLIS = 1000;
/** @type {[name: string, measure: Measure][]} */
const TOTALS = [["Read", "received"], ["Written", "sent"], ["Failed", "failed"], ["Lag", "lag"]];

offerThemes();
/** @type {Diagram} */
const diagram = await ask("diagram").catch((cause) => {
  showStatus("Unreachable");
  setTimeout(() => location.reload(), POLL_MILLIS);
  throw cause;
});
const [frame, canvas, panel] = [byId("viewport"), byId("graph"), byId("panel")];
const drawing = draw(diagram, canvas, frame.getBoundingClientRect());
const polls = new History();
/** @type {((history: History) => Promise<void>) | undefined} */
let updatePanel;
let isPanelWaiting = false;

document.title = `${diagram.name} · Pipesmith`;
byId("name").textContent = diagram.name;
navigate(frame, canvas, byId("zoom"), drawing.size);
canvas.addEventListener("click", ({ target }) => {
  const choice = target instanceof Element && target.closest("button")?.dataset.choice;
  if (choice) location.hash = location.hash === `#${choice}` ? "" : choice;
});
addEventListener("keydown", ({ key }) => key === "Escape" && closePanel());
addEventListener("hashchange", showChoice);
showChoice();
await poll(0);

function offerThemes() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("theme") ?? "";
  byId("theme").append(icon("theme"));
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem("theme", (dataset.theme = isDark ? "light" : "dark"));
  });
}

function closePanel() {
  location.hash = "";
}

function showChoice() {
  const choice = location.hash.slice(1);
  const subject = subjectOf(diagram, choice);
  drawing.highlight(choice);
  panel.hidden = !subject;
  updatePanel = subject && open(panel, subject, closePanel);
  refreshPanel();
}

/** A cluster that is down may be slow to answer, and must hold up neither the counts nor further choices. */
function refreshPanel() {
  isPanelWaiting = updatePanel !== undefined;
  updatePanel?.(polls).catch(() => showStatus("Unreachable")).finally(() => (isPanelWaiting = false));
}

/** @param {number} lastSeconds How long the run had lasted at the previous poll. */
async function poll(lastSeconds) {
  let seconds = lastSeconds;
  try {
    /** @type {Counts} */
    const counts = await ask("counts");
    // A new process may have another graph, as under `run --watch`.
    if (counts.seconds < lastSeconds) location.reload();
    seconds = counts.seconds;
    polls.add(counts);
    showStatus(counts.status);
    showTotals();
    drawing.update(polls);
    if (!isPanelWaiting) refreshPanel();
  } catch {
    showStatus("Unreachable");
  }
  setTimeout(poll, POLL_MILLIS, seconds);
}

/** @param {Counts["status"] | "Unreachable"} status */
function showStatus(status) {
  byId("status").textContent = status === "Ready" ? "Running" : status;
  document.body.dataset.status = status;
}

function showTotals() {
  const hasTopics = diagram.nodes.some((node) => node.kind === "topic");
  const totals = TOTALS.filter(([, measure]) => hasTopics || measure !== "lag").map(([name, measure]) => {
    const [total, rate] = [polls.total([["", measure]]), polls.rate([["", measure]])];
    const pace = rate > 0 && measure !== "lag" && element("small", "", format.rate(rate));
    const isBad = measure === "failed" && total > 0;
    return element("div", isBad ? "bad" : "", element("dt", "", name), element("dd", "", format.count(total), pace));
  });
  byId("totals").replaceChildren(...totals);
}
