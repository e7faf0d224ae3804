// Numbers and times, for people.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} number @returns {string} */
export function count(number) {
  return COMPACT.format(number).replace("K", "k");
}

/** @param {number} perSecond @returns {string} */
export function rate(perSecond) {
  return `${count(perSecond < 10 ? Math.ceil(perSecond * 10) / 10 : Math.round(perSecond))}/s`;
}

/** @param {number} amount @param {[size: number, name: string][]} units The smallest first. @returns {string} */
function inUnits(amount, units) {
  const [size, name] = units.findLast(([size]) => amount >= size) ?? units[0];
  return `${PLAIN.format(amount / size)} ${name}`;
}

/** @param {number} nanos @returns {string} */
export function duration(nanos) {
  return inUnits(nanos, [[1, "ns"], [1e3, "µs"], [1e6, "ms"], [1e9, "s"]]);
}

/** @param {number} size @returns {string} */
export function bytes(size) {
  return inUnits(size, [[1, "B"], [1e3, "kB"], [1e6, "MB"]]);
}

/** Today's times go without their date. @param {number} millis @returns {string} */
export function time(millis) {
  const moment = new Date(millis);
  if (Number.isNaN(moment.getTime())) return String(millis);
  const clock = moment.toLocaleTimeString("en-GB");
  return moment.toDateString() === new Date().toDateString() ? clock : `${moment.toLocaleDateString("sv")} ${clock}`;
}
