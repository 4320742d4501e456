/** @param {number} n */
function formatCount(n) {
  return n.toLocaleString("en-US");
}

/**
 * Writes an amount as stats.Bytes does.
 * @param {number} bytes
 */
function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = bytes < 1024 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** @param {number} seconds */
function formatSeconds(seconds) {
  /** @type {[number, string][]} */
  const units = [[3600, "h"], [60, "min"], [1, "s"], [1e-3, "ms"]];
  // 70 s reads better than 1.167 min.
  const suits = (/** @type {number} */ size) => (size > 1 ? seconds % size === 0 || seconds >= 10 * size : seconds >= 0.99999 * size);
  const [size, unit] = units.find(([size]) => suits(size)) ?? [1e-6, "µs"];
  return seconds === 0 ? "0" : `${Number((seconds / size).toPrecision(4))} ${unit}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function formatShare(part, whole) {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}
