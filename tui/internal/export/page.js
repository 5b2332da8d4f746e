"use strict";
const byID = (id) => document.getElementById(id);
const player = JSON.parse(byID("player").textContent);
const sections = document.querySelectorAll("section");
const isLesson = byID("next") !== null;
const within = (n, length) => Math.max(0, Math.min(n, length - 1));
let beat = 0;
let at = 0;

const reel = () => player.reels[player.beats[beat].reel];

// Whatever is not ASCII gets a cell of its own, as its glyph may come from a font of another width.
function drawLine(id) {
  const line = document.createElement("div");
  for (const [text, classes] of player.lines[id]) {
    const piece = line.appendChild(document.createElement("span"));
    piece.className = classes;
    for (const part of text.match(/[ -~]+(?!\p{M})|.\p{M}*/gu) ?? []) {
      const holder = /^[ -~]+$/.test(part) ? piece : piece.appendChild(document.createElement("i"));
      holder.append(part);
    }
  }
  return line;
}

function draw() {
  const frame = reel()[at];
  const screen = byID("screen");
  const size = screen.clientWidth < 680 ? 1 : 0;
  const widestCell = 0.61; // in ems, among the usual monospace fonts
  screen.style.fontSize = `${Math.min(screen.clientWidth / player.columns[size] / widestCell, 17)}px`;
  screen.replaceChildren(...frame.pictures[size].map(drawLine));
  sections.forEach((section, i) => (section.hidden = i !== beat));
  byID("sentence").textContent = frame.sentence;
  byID("position").textContent = (isLesson ? `beat ${beat + 1}/${player.beats.length} · ` : "") + frame.position;
  byID("scrubber").max = reel().length - 1;
  byID("scrubber").value = at;
  byID("earlier").disabled = at === 0;
  byID("later").disabled = at === reel().length - 1;
  if (isLesson) {
    byID("back").disabled = beat === 0;
    byID("next").disabled = beat === player.beats.length - 1;
  }
}

function showFrame(frame) {
  at = within(frame, reel().length);
  draw();
}

function showBeat(index) {
  beat = within(index, player.beats.length);
  showFrame(player.beats[beat].frame);
  scrollTo(0, 0);
}

const earlier = () => showFrame(at - 1);
const later = () => showFrame(at + 1);
const back = isLesson ? () => showBeat(beat - 1) : earlier;
const next = isLesson ? () => showBeat(beat + 1) : later;
const keys = new Map([
  ["ArrowLeft", earlier], ["h", earlier], ["ArrowRight", later], ["l", later],
  ["Backspace", back], ["PageUp", back], [" ", next], ["Enter", next], ["PageDown", next],
  ["Home", () => showFrame(0)], ["End", () => showFrame(Infinity)],
]);

addEventListener("keydown", (press) => {
  const activates = (press.key === " " || press.key === "Enter") && press.target.matches?.("button, a");
  if (keys.has(press.key) && !activates && !press.ctrlKey && !press.altKey && !press.metaKey) {
    press.preventDefault();
    keys.get(press.key)();
  }
});
for (const [id, act] of Object.entries({ earlier, later, back, next })) {
  byID(id)?.addEventListener("click", act);
}
byID("scrubber").addEventListener("input", (change) => showFrame(Number(change.target.value)));
addEventListener("resize", draw);
document.querySelector("footer").hidden = false;
showBeat(0);
