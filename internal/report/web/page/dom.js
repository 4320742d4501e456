/**
 * Finds an element that the template has written.
 * @param {string} id
 */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Makes an element. Strings become text nodes: this is the one way in which the scripts show a name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Calls resized whenever an element's width changes.
 * @param {HTMLElement} watched
 * @param {(width: number) => void} resized
 */
function onWidth(watched, resized) {
  let width = watched.clientWidth;
  new ResizeObserver(() => {
    if (watched.clientWidth === width || watched.clientWidth === 0) return;
    width = watched.clientWidth;
    requestAnimationFrame(() => resized(width));
  }).observe(watched);
}

/**
 * Calls handle for each key that is not a shortcut of the browser's.
 * @param {HTMLElement} target
 * @param {(key: string) => boolean} handle reports whether the key was one of its own
 */
function onKey(target, handle) {
  target.addEventListener("keydown", (event) => {
    if (!event.altKey && !event.ctrlKey && !event.metaKey && handle(event.key)) event.preventDefault();
  });
}

/**
 * Focuses an item, and brings it into view above the readout that describes it, which sticks to the
 * window's lower edge.
 * @param {HTMLElement | SVGElement} item
 * @param {HTMLElement} readout
 */
function focusAbove(item, readout) {
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
  scrollBy(0, Math.max(item.getBoundingClientRect().bottom + 4 - readout.getBoundingClientRect().top, 0));
}

/**
 * Gives the item so many places after another, or the nearest end.
 * @template Item
 * @param {Item[]} items
 * @param {Item} from
 * @param {number} places
 */
function stepAmong(items, from, places) {
  return items[Math.min(Math.max(items.indexOf(from) + places, 0), items.length - 1)];
}
