const themeKey = "tenure-theme";

function restoreTheme() {
  try {
    const theme = localStorage.getItem(themeKey);
    if (theme) document.documentElement.dataset.theme = theme;
  } catch {
    // A browser may deny a page its storage.
  }
}

/**
 * Follows the system's theme until the button chooses one.
 * @param {() => void} changed
 */
function watchTheme(changed) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const chosen = document.documentElement.dataset;
  system.addEventListener("change", changed);
  byId("theme").addEventListener("click", () => {
    const isDark = chosen.theme ? chosen.theme === "dark" : system.matches;
    chosen.theme = isDark ? "light" : "dark";
    changed();
    try {
      localStorage.setItem(themeKey, chosen.theme);
    } catch {
      // The choice then lasts as long as the page.
    }
  });
}

/**
 * Resolves a colour of theme.css for a canvas, which knows no variables.
 * @param {string} name
 * @param {number} [opacity]
 */
function themeColour(name, opacity = 1) {
  const probe = document.body.appendChild(element("i", ""));
  probe.style.color = `color-mix(in srgb, var(--${name}) ${100 * opacity}%, var(--card))`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
