/** @param {number} n */
function formatCount(n) {
  return n.toLocaleString("en-US");
}

/**
 * @param {number} n
 * @param {string} noun
 */
function formatQuantity(n, noun) {
  return `${formatCount(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * @param {number} bytes
 * @returns {[amount: number, unit: string]}
 */
function scaleBytes(bytes) {
  const power = bytes < 1024 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return [bytes / 1024 ** power, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power]];
}

/**
 * Writes an amount as stats.Bytes does.
 * @param {number} bytes
 */
function formatBytes(bytes) {
  const [amount, unit] = scaleBytes(bytes);
  return `${amount.toFixed(unit === "B" ? 0 : 1)} ${unit}`;
}

/**
 * Writes a time in whole steps, so that two which are a step apart read differently.
 * @param {number} seconds
 * @param {number} [step] by default, what gives three or four digits
 */
function formatSeconds(seconds, step = Math.min(seconds / 200, 1)) {
  if (seconds <= 0) return "0";
  const places = Math.min(Math.max(Math.ceil(-Math.log10(step) - 1e-6), 0), 9);
  const rounded = Number(seconds.toFixed(places));
  /** @type {(amount: number, power: number) => number} */
  const scaled = (amount, power) => Number((amount * 10 ** power).toFixed(Math.max(places - power, 0)));
  if (rounded < 1e-3) return `${scaled(rounded, 6)} µs`;
  if (rounded < 1) return `${scaled(rounded, 3)} ms`;
  /** @type {[number, string][]} */
  const parts = [[Math.floor(rounded / 3600), "h"], [Math.floor(rounded / 60) % 60, "min"], [scaled(rounded % 60, 0), "s"]];
  return parts.filter(([amount]) => amount > 0).map(([amount, unit]) => `${amount.toFixed(9).replace(/\.?0+$/, "")} ${unit}`).join(" ");
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}
