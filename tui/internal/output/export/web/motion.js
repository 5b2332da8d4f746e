/**
 * A step shows a frame of a reel for some milliseconds, with or without its move.
 * The exporter makes the steps and the moves, as it does for the terminal.
 * @typedef {{frame: number, lasts: number, moves: boolean}} Step
 */

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** Ends the motion that is playing, if any, on its last frame. */
let finish = () => {};

/** Ends any motion at once, so that what comes next acts on the frame that it was going to. */
export function finishMotion() {
  finish();
  finish = () => {};
}

/**
 * Returns the box around the cells that have an anchor, in one row.
 * @param {HTMLElement} screen
 * @param {"origin" | "target"} anchor
 * @param {number} which of the rows: 0 for the first, -1 for the last
 */
function placeOf(screen, anchor, which) {
  const row = [...screen.querySelectorAll(`.${anchor}`)].at(which)?.parentElement;
  const pane = row?.closest(".rows")?.getBoundingClientRect();
  if (!row || !pane) return undefined;
  const cells = [...row.querySelectorAll(`.${anchor}`)].map((cell) => cell.getBoundingClientRect());
  const { top, height } = row.getBoundingClientRect();
  const corner = screen.getBoundingClientRect();
  return {
    left: cells[0].left - corner.left,
    right: Math.min(cells[cells.length - 1].right, pane.right) - corner.left,
    middle: Math.max(pane.top, Math.min(top + height / 2, pane.bottom)) - corner.top,
  };
}

/**
 * Sends a move from the origin to the target of the panes on a screen. The next frame removes it.
 * @param {HTMLElement} screen
 * @param {string} move HTML
 * @param {number} lasts
 */
function travel(screen, move, lasts) {
  const to = placeOf(screen, "target", 0);
  if (!to || !move) return;
  const from = placeOf(screen, "origin", -1) ?? to;
  screen.insertAdjacentHTML("beforeend", move);
  const label = /** @type {HTMLElement} */ (screen.lastElementChild);
  if (label.matches(".bar")) label.style.width = `${to.right - to.left}px`;
  const start = Math.max(from.right - label.offsetWidth, 0);
  const sweeps = label.matches(".sweep");
  const end = Math.min(to.left, screen.clientWidth - label.offsetWidth);
  const arrived = { translate: `${end}px calc(${to.middle}px - 50%)`, "--behind": `${end - start}px`, "--below": `${from.middle - to.middle}px` };
  label.animate([
    { translate: `${start}px calc(${from.middle}px - 50%)`, "--behind": "0px", "--below": "0px", easing: "ease-in-out" },
    { ...arrived, opacity: 1, offset: Number(label.dataset.travel) },
    { ...arrived, opacity: sweeps ? 0 : 1 },
  ], { duration: lasts, fill: "forwards" });
}

/**
 * Plays steps on a screen, and ends on a frame.
 * @param {HTMLElement} screen
 * @param {Step[]} steps
 * @param {number} last
 * @param {(frame: number) => void} show draws a frame
 * @param {(frame: number) => string} moveAt
 */
export function play(screen, steps, last, show, moveAt) {
  finishMotion();
  if (reducedMotion.matches || steps.length === 0) return;
  let timer = 0;
  let due = performance.now();
  finish = () => {
    clearTimeout(timer);
    document.body.ariaBusy = null;
    show(last);
  };
  /** @param {number} n */
  const showStep = (n) => {
    if (n === steps.length) return finishMotion();
    const { frame, lasts, moves } = steps[n];
    due += lasts;
    if (due > performance.now()) show(frame); // a slow device drops frames, and still finishes on time
    if (moves && due > performance.now()) travel(screen, moveAt(frame), lasts);
    timer = window.setTimeout(() => showStep(n + 1), due - performance.now());
  };
  document.body.ariaBusy = "true"; // a screen reader says only where the motion ends
  showStep(0);
}

for (const input of ["keydown", "pointerdown", "click"]) addEventListener(input, finishMotion, { capture: true });
