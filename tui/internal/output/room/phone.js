// Follows the speaker's slide, and sends this browser's vote.

/**
 * @typedef {{title: string, html: string, lang: string, options?: string[]}} Slide
 * @typedef {{id: string, open: boolean, mine?: number, answer?: number, tally?: number[]}} Poll
 */

const silenceMs = 20_000; // the server speaks every 10 s
const connectTimeoutMs = 10_000;
const voteTimeoutMs = 15_000;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const main = element("slide");

/** Some time in the next seconds, so that a whole room does not try again at once. */
const retryMs = () => 500 + Math.random() * 2000;

let shownHTML = "";
/** @type {Poll | null} */
let poll = null;
const letters = [..."abcdefghi"];

/** The vote that the server has yet to take. @type {{poll: string, option: number} | null} */
let unsent = null;
let sending = false;
let refusal = "";
let lost = false;

/** @param {Slide} slide @param {Poll | null} next */
function show(slide, next) {
  // A refusal stays through the reveal of its question.
  const same = next && poll?.id === next.id;
  if (same ? next.open && !poll?.open : slide.html !== shownHTML) refusal = "";
  poll = next;
  document.title = element("title").textContent = slide.title;
  main.lang = element("title").lang = slide.lang || "en";
  if (slide.html !== shownHTML) {
    main.innerHTML = shownHTML = slide.html;
    scrollTo(0, 0);
    for (const rows of main.querySelectorAll(".rows")) openAtItsPlace(rows);
  }
  showTally(slide.options ?? []);
  showBallot();
  dispatchEvent(new CustomEvent("slide", { detail: slide })); // for desk.js
}

/** Scrolls a pane to the row that the beat is about. @param {Element} rows */
function openAtItsPlace(rows) {
  const top = rows.querySelector(".top");
  if (top instanceof HTMLElement) rows.scrollTop = top.offsetTop - (rows.firstElementChild?.clientHeight ?? 0);
}

/** @param {string[]} options the HTML of each */
function showTally(options) {
  main.querySelector(".tally")?.remove();
  const tally = poll?.tally ?? [];
  const total = tally.reduce((sum, votes) => sum + votes, 0);
  if (total === 0) return;
  const list = document.createElement("ol");
  list.className = "tally";
  tally.forEach((votes, option) => {
    const right = option === poll?.answer;
    const row = list.appendChild(document.createElement("li"));
    row.classList.toggle("right", right);
    row.classList.toggle("mine", option === poll?.mine);
    const mine = option === poll?.mine ? " <strong>(your vote)</strong>" : "";
    row.innerHTML = `<span>${right ? "✓ " : ""}${letters[option]}. ${options[option]}${mine}</span><b>${votes}</b>
      <progress aria-hidden="true" max="${total}" value="${votes}"></progress>`;
  });
  main.querySelector(".narration")?.append(list);
}

function showBallot() {
  const chosen = unsent && unsent.poll === poll?.id ? unsent.option : poll?.mine;
  main.querySelectorAll("button.option").forEach((button, option) => {
    button.setAttribute("aria-pressed", String(option === chosen));
    button.toggleAttribute("disabled", lost || !poll?.open);
  });
  element("ballot").textContent = `${refusal} ${ballotText()}`.trim();
}

function ballotText() {
  if (lost) return unsent ? "Your vote has not been sent yet." : "";
  if (!poll) return main.querySelector("button.option") ? "This question could not be run, so there is no vote." : "";
  if (poll.answer !== undefined && poll.mine !== undefined) {
    return poll.mine === poll.answer ? "✓ You were right." : `✗ You voted for option ${letters[poll.mine]}.`;
  }
  if (!poll.open) return poll.tally ? "" : "This vote has closed.";
  if (unsent) return "Sending your vote…";
  return poll.mine === undefined ? "Choose an answer to vote." : "Your vote is in. You can still change it.";
}

/** @param {number} option */
function vote(option) {
  if (lost || !poll?.open) return;
  unsent = { poll: poll.id, option };
  refusal = "";
  showBallot();
  if (!sending) void send();
}

/** Sends one vote at a time, so that the last choice counts, until the server has answered. */
async function send() {
  sending = true;
  while (unsent) {
    const sent = unsent;
    try {
      const body = new URLSearchParams({ poll: sent.poll, option: String(sent.option) });
      const response = await fetch("vote", { method: "POST", body, signal: AbortSignal.timeout?.(voteTimeoutMs) });
      const reply = await response.text();
      if (!response.ok) refusal = reply;
      else if (poll?.id === sent.poll) poll.mine = sent.option;
      if (unsent === sent) unsent = null;
    } catch {
      await new Promise((resume) => setTimeout(resume, retryMs()));
    }
    showBallot();
  }
  sending = false;
}

/** @type {EventSource | undefined} */
let stream;
let timer = 0;

/** @param {boolean} isLost */
function showLink(isLost) {
  lost = isLost;
  element("link").textContent = lost ? "Not connected. The talk has ended, or is out of reach. Trying again…" : "";
  showBallot();
}

/** @param {number} ms @param {() => void} action which replaces the one that was waiting */
function after(ms, action) {
  clearTimeout(timer);
  timer = window.setTimeout(action, ms);
}

function disconnect() {
  stream?.close();
  showLink(true);
  after(retryMs(), connect);
}

/** A hidden page holds no connection, and catches up when it is shown. */
function connect() {
  clearTimeout(timer);
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("events");
  after(connectTimeoutMs, disconnect);
  stream.onopen = () => dispatchEvent(new Event("joined")); // for desk.js
  /** @type {Slide | undefined} */
  let slide;
  stream.onmessage = (message) => {
    after(silenceMs, disconnect);
    showLink(false);
    /** @type {{slide?: Slide, poll?: Poll | null}} */
    const news = JSON.parse(message.data);
    slide = news.slide ?? slide; // which is sent only when it changes
    if (slide && news.poll !== undefined) show(slide, news.poll);
  };
  stream.onerror = disconnect;
}

main.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-option]");
  if (button instanceof HTMLElement) vote(Number(button.dataset.option));
});
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  const option = letters.includes(key) ? letters.indexOf(key) : Number(key) - 1;
  if (!(ctrlKey || metaKey || altKey) && main.querySelector(`[data-option="${option}"]`)) vote(option);
});
document.addEventListener("visibilitychange", connect);
window.addEventListener("online", connect);
connect();
