// Follows the speaker's slide, and sends this browser's vote.

/**
 * @typedef {{title: string, html: string, lang: string, options?: string[]}} Slide
 * @typedef {{id: string, open: boolean, mine?: number, answer?: number, tally?: number[]}} Poll
 */

const silenceMs = 25_000; // the server speaks every 10 s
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

/** @param {Slide} slide @param {Poll | null} next */
function show(slide, next) {
  const same = next && poll?.id === next.id;
  // The reply to a vote can overtake the slide that was sent before it.
  if (same && next.open) next.mine = poll?.mine ?? next.mine;
  if (!same) refusal = "";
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
    row.innerHTML = `<span>${right ? "✓ " : ""}${letters[option]}. ${options[option]}</span><b>${votes}</b>
      <progress aria-hidden="true" max="${total}" value="${votes}"></progress>`;
  });
  main.querySelector(".narration")?.append(list);
}

function showBallot() {
  const chosen = unsent && unsent.poll === poll?.id ? unsent.option : poll?.mine;
  main.querySelectorAll("button.option").forEach((button, option) => {
    button.setAttribute("aria-pressed", String(option === chosen));
    button.toggleAttribute("disabled", !poll?.open);
  });
  element("ballot").textContent = ballotText();
}

function ballotText() {
  if (!poll) return "";
  if (poll.answer !== undefined && poll.mine !== undefined) {
    return poll.mine === poll.answer ? "✓ You were right." : `✗ You voted for option ${letters[poll.mine]}.`;
  }
  if (refusal) return refusal;
  if (!poll.open) return poll.tally ? "" : "This vote has closed.";
  if (unsent) return "Sending your vote…";
  return poll.mine === undefined ? "Choose an answer to vote." : "Your vote is in. You can still change it.";
}

/** @param {number} option */
function vote(option) {
  if (!poll?.open) return;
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
      if (poll?.id === sent.poll) {
        if (response.ok) poll.mine = sent.option;
        else refusal = reply;
      }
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

/** @param {number} ms */
function connectIn(ms) {
  clearTimeout(timer);
  timer = window.setTimeout(connect, ms);
}

/** A hidden page holds no connection, and catches up when it is shown. */
function connect() {
  clearTimeout(timer);
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("events");
  connectIn(silenceMs);
  stream.onmessage = (message) => {
    connectIn(silenceMs);
    element("link").textContent = "";
    /** @type {{slide?: Slide, poll: Poll | null}} */
    const news = JSON.parse(message.data);
    if (news.slide) show(news.slide, news.poll);
  };
  stream.onerror = () => {
    stream?.close();
    element("link").textContent = "The talk has ended, or is out of reach. Trying again…";
    connectIn(retryMs());
  };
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
