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
