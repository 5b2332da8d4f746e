/** Matches a window that has room for two panes side by side. */
export const roomy = matchMedia("(min-width: 56rem)");

/** Returns where the footer begins in the window. What is below that can't be seen. */
export function windowBottom() {
  const heights = [...document.querySelectorAll("footer, #controls")].map((bar) => bar.getBoundingClientRect().height);
  return innerHeight - Math.max(...heights);
}

/**
 * Scrolls by most of a window, unless the page ends there. It reports whether it did.
 * @param {1 | -1} direction
 */
export function scrollPage(direction) {
  const from = scrollY;
  scrollBy(0, direction * 0.85 * windowBottom());
  return Math.abs(scrollY - from) >= 1;
}

/**
 * Opens a pane where the terminal would.
 * @param {HTMLElement} rows
 */
function scrollToEvent(rows) {
  const [head, top, follow] = [".head", ".top", ".follow"].map((name) => /** @type {HTMLElement | null} */ (rows.querySelector(name)));
  const least = follow ? follow.offsetTop + follow.offsetHeight - 0.75 * rows.clientHeight : 0;
  rows.scrollTop = Math.max((top?.offsetTop ?? 0) - (head?.offsetHeight ?? 0), least);
}

/**
 * Makes a board fill the window. Of other panes it shortens the tall ones, which scroll, until all are in the window.
 * @param {HTMLElement[]} panes
 * @param {HTMLElement} screen
 */
function fitWindow(panes, screen) {
  const line = Number.parseFloat(getComputedStyle(screen).lineHeight);
  const excess = () => (screen.parentElement ?? screen).getBoundingClientRect().bottom + scrollY + line - windowBottom();
  const board = screen.querySelector(".board");
  if (board) return screen.style.setProperty("--room", `${Math.max(board.clientHeight - excess(), 16 * line)}px`);
  for (const rows of panes.sort((a, b) => b.clientHeight - a.clientHeight)) {
    if (excess() > 0) rows.style.maxHeight = `${Math.max(rows.clientHeight - excess(), (roomy.matches ? 6 : 12) * line)}px`;
  }
}

/**
 * @param {HTMLElement} screen
 * @param {string} html
 */
export function drawPanes(screen, html) {
  const panes = () => [.../** @type {NodeListOf<HTMLElement>} */ (screen.querySelectorAll(".rows"))];
  const focused = panes().findIndex((rows) => rows === document.activeElement);
  const heights = document.body.ariaBusy ? panes().map((rows) => rows.offsetHeight) : []; // panes keep their size during a motion
  screen.innerHTML = html;
  if (heights.length === 0) fitWindow(panes(), screen);
  else panes().forEach((rows, i) => rows.style.setProperty("height", `${heights[i]}px`));
  panes().forEach(scrollToEvent);
  panes()[focused]?.focus({ preventScroll: true });
}
