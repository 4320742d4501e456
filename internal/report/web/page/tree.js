/**
 * Shows the dominator tree, open along its heaviest branch. Rows are made as they are opened.
 * @param {Branch} root
 */
function showTree(root) {
  const tree = byId("tree");
  const total = root.retained_bytes;
  /** @type {WeakMap<Element, {branch: Branch, level: number}>} */
  const shown = new WeakMap();
  /** @type {HTMLElement | undefined} */
  let selected;

  /** @type {(branch: Branch, level: number) => HTMLElement[]} */
  const rowsUnder = (branch, level) => {
    const rows = (branch.children ?? []).map((child) => {
      const row = branchRow(child, level, total);
      shown.set(row, { branch: child, level });
      return row;
    });
    return branch.rest.objects > 0 ? [...rows, restRow(branch, level, total)] : rows;
  };

  /** @param {HTMLElement} row */
  const toggle = (row) => {
    const known = shown.get(row);
    if (!known || !row.ariaExpanded) return;
    if (row.ariaExpanded === "false") {
      row.after(...rowsUnder(known.branch, known.level + 1));
    } else {
      while (Number(row.nextElementSibling?.ariaLevel) > known.level) row.nextElementSibling?.remove();
    }
    row.ariaExpanded = String(row.ariaExpanded === "false");
  };

  /** @param {HTMLElement} row */
  const select = (row) => {
    if (selected) Object.assign(selected, { ariaSelected: "false", tabIndex: -1 });
    selected = Object.assign(row, { ariaSelected: "true", tabIndex: 0 });
    byId("path").textContent = row.title;
  };

  tree.addEventListener("click", ({ target }) => {
    const row = target instanceof Element && target.closest(".branch");
    if (!(row instanceof HTMLElement)) return;
    select(row);
    toggle(row);
    focusAbove(row, byId("path-readout"));
  });
  onKey(tree, (key) => {
    const next = selected && rowForKey(selected, key, toggle);
    if (!(next instanceof HTMLElement)) return false;
    select(next);
    focusAbove(next, byId("path-readout"));
    return true;
  });

  tree.append(...rowsUnder(root, 1));
  for (let row = tree.firstElementChild; row instanceof HTMLElement; row = row.nextElementSibling) {
    const known = shown.get(row);
    if (!known) break;
    select(row);
    const heaviest = known.branch.children?.[0];
    if (!heaviest || known.level >= 6 || 2 * heaviest.retained_bytes < known.branch.retained_bytes) break;
    toggle(row);
  }
}

/**
 * Acts on a key as a tree view does, and gives the row that is then current, or null for another key.
 * @param {HTMLElement} row
 * @param {string} key
 * @param {(row: HTMLElement) => void} toggle
 * @returns {Element | null}
 */
function rowForKey(row, key, toggle) {
  const opens = key === "ArrowRight" && row.ariaExpanded === "false";
  const closes = key === "ArrowLeft" && row.ariaExpanded === "true";
  if (opens || closes || key === "Enter" || key === " ") {
    toggle(row);
    return row;
  }
  const rows = [...(row.parentElement?.children ?? [])];
  /** @type {Record<string, number | undefined>} */
  const moves = { ArrowDown: 1, ArrowUp: -1, ArrowRight: row.ariaExpanded ? 1 : 0, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };
  const move = moves[key];
  if (move !== undefined) return stepAmong(rows, row, move);
  if (key !== "ArrowLeft") return null;
  let above = row.previousElementSibling;
  while (above && Number(above.ariaLevel) >= Number(row.ariaLevel)) above = above.previousElementSibling;
  return above ?? row;
}

/**
 * @param {Branch} branch
 * @param {number} level
 * @param {number} total
 */
function branchRow(branch, level, total) {
  const label = [...(branch.name ? [element("code", "", branch.name)] : []), element("span", "note", branch.type)];
  const row = treeRow(level, label, [branch.location ?? "", formatBytes(branch.bytes)], branch.retained_bytes, total);
  row.title = branch.path;
  if (branch.children || branch.rest.objects > 0) row.ariaExpanded = "false";
  return row;
}

/**
 * Stands for the children of a branch that the page leaves out.
 * @param {Branch} parent
 * @param {number} level
 * @param {number} total
 */
function restRow({ rest, path, children }, level, total) {
  const label = element("span", "note", `${formatCount(rest.objects)} ${children ? "more" : "not listed"}`);
  return Object.assign(treeRow(level, [label], ["", ""], rest.bytes, total), { title: path });
}

/**
 * @param {number} level
 * @param {HTMLElement[]} label
 * @param {[location: string, size: string]} cells
 * @param {number} retained
 * @param {number} total
 */
function treeRow(level, label, [location, size], retained, total) {
  const filled = element("i", "");
  filled.style.width = formatShare(retained, total);
  const row = element("div", "branch",
    element("span", "object", ...label), element("code", "location", element("bdi", "", location)),
    element("span", "note", size), element("span", "", formatBytes(retained)), element("span", "bar", filled));
  row.style.setProperty("--level", String(level - 1));
  return Object.assign(row, { role: "treeitem", ariaLevel: String(level), tabIndex: -1 });
}
