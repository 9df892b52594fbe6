"use strict";
// Draws the scene that page.py put into this page, at one position at a time. `goTo` is the only way to move.
// Everything that comes from the record is set as text, never as markup.

const byId = (id) => document.getElementById(id);
const scene = JSON.parse(byId("scene").textContent);
const { moments, words, curves } = scene;
const seatBoxes = ["south", "east", "north", "west"].map(byId);
const SUIT_SYMBOLS = { S: "♠", H: "♥", C: "♣", D: "♦" };
const SUITS = Object.keys(SUIT_SYMBOLS);
const HAND_SIZE = 27;

/** How many moments have happened: 0 as dealt, and `moments.length` at the end. */
let position = 0;

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

// Whose eyes the page looks through

/** The seat that the reader has picked, or null where all hands are open or the view follows the mover. */
function pickedSeat() {
  const { value } = byId("viewer");
  return value === "all" || value === "mover" ? null : Number(value);
}

/** The picked seat, or else the last to have moved of those that can be picked. */
function viewingSeat() {
  const seats = [...byId("viewer").querySelectorAll(".seat-option")].map((option) => Number(option.value));
  const movers = moments.map((moment) => moment.seat);
  const canView = (seat) => seats.includes(seat);
  return pickedSeat() ?? movers.slice(0, position).findLast(canView) ?? movers.find(canView) ?? seats[0];
}

const isHidden = (seat) => byId("viewer").value !== "all" && seat !== viewingSeat();

// The table

/** `standsFor` is what a wild stands for in a play. */
function cardElement(card, standsFor) {
  const [suit, rank] = card;
  const joker = words.jokers[card];
  const face = joker ? [words.joker_faces[card]] : [rank.replace("T", "10"), SUIT_SYMBOLS[suit]];
  const rows = standsFor ? [face.join("")] : face;
  const drawn = element("span", "card", ...rows.map((row) => element("span", "", row)));
  drawn.dataset.card = card;
  if (joker) drawn.title = joker;
  drawn.classList.toggle("red", "HD".includes(suit));
  drawn.classList.toggle("joker", Boolean(joker));
  drawn.classList.toggle("wild", card === scene.wild);
  if (standsFor) {
    drawn.classList.add("stands-in");
    drawn.append(element("span", "stands-for", `=${standsFor}`));
  }
  return drawn;
}

function highestFirst([suit, rank], [otherSuit, otherRank]) {
  const byRank = scene.card_order.indexOf(otherRank) - scene.card_order.indexOf(rank);
  return byRank || SUITS.indexOf(suit) - SUITS.indexOf(otherSuit);
}

/** A seat's hand after some moments: its cards if they are known, their count, and a card just received. */
function handAfter(seat, past) {
  const dealt = scene.hands?.[seat] ?? [];
  const cards = [...dealt];
  let count = HAND_SIZE;
  let received = null;
  for (const moment of past) {
    if (moment.seat === seat) {
      count -= moment.cards.length;
      moment.cards.forEach((card) => cards.splice(cards.indexOf(card), 1));
    }
    if (moment.to === seat) {
      count += 1;
      cards.push(...moment.cards);
      received = moment.cards[0];
    }
    if (moment.turn !== null) received = null;
  }
  return { cards: dealt.length ? cards.sort(highestFirst) : null, count, received };
}

function drawHand(seat, past) {
  const { cards, count, received } = handAfter(seat, past);
  const drawn =
    cards && !isHidden(seat)
      ? cards.map((card) => cardElement(card))
      : Array.from({ length: count }, () => element("span", "back"));
  drawn.find((card) => card.dataset.card === received)?.classList.add("received");
  seatBoxes[seat].querySelector(".hand").replaceChildren(...drawn);
  seatBoxes[seat].querySelector(".count").textContent = count ? words.left.replace("#", count) : words.out;
}

/** The moments whose cards lie face up: the trick under way, or else the tribute. A choice of snow clears nothing. */
function onTheTable(past) {
  const withCards = past.filter((moment) => moment.turn !== null || moment.to !== null);
  return withCards.filter((moment) => moment.trick === withCards.at(-1).trick);
}

/** A seat's last move among those `lying` on the table, dimmed unless it is the play to beat. */
function drawPlayed(seat, lying) {
  const toBeat = lying.findLast((moment) => moment.cards.length);
  const own = lying.findLast((moment) => moment.seat === seat);
  const box = seatBoxes[seat].querySelector(".played");
  box.replaceChildren();
  box.classList.toggle("beaten", own !== undefined && own.turn !== null && own !== toBeat);
  if (!own) return;
  const standIns = [...own.stands_for];
  box.append(...own.cards.map((card) => cardElement(card, card === scene.wild && standIns.shift())));
  box.append(element("span", "action", own.action));
}

function drawCentre(now) {
  byId("points").textContent = now?.team_points ?? words.no_points;
  byId("caption").textContent = now?.caption ?? words.dealt;
  byId("notes").textContent = now?.notes.join(" · ") ?? "";
  byId("result").hidden = position < moments.length;
}

// The comments

/** A move's row in a comment's table, and under it a row for its reasons. */
function lineRows(line) {
  const move = element("td", "", line.move);
  if (line.was_played) move.append(element("em", "", words.played));
  const row = element("tr", "option", move, ...line.figures.map((figure) => element("td", "", figure)));
  if (!line.reasons) return [row];
  const reasons = element("td", "", line.reasons);
  reasons.colSpan = 1 + line.figures.length;
  return [row, element("tr", "why", reasons)];
}

function commentElements(comment) {
  const parts = [element("h2", comment.is_marked ? "marked" : "", comment.verdict)];
  if (!comment.lines.length) return parts;
  if (comment.note) parts.push(element("p", "why", comment.note));
  const headings = [words.move, ...comment.columns].map((heading) => element("th", "", heading));
  return [...parts, element("table", "", element("tr", "", ...headings), ...comment.lines.flatMap(lineRows))];
}

function drawComments(now) {
  // A comment names cards that were not played, which would give away a hidden hand.
  const comments = (now?.comments ?? []).filter((comment) => !isHidden(comment.seat));
  const box = byId("advice");
  box.hidden = !scene.summary;
  box.classList.toggle("marked", comments.some((comment) => comment.is_marked));
  if (comments.length) box.replaceChildren(...comments.flatMap(commentElements));
  else box.replaceChildren(scene.summary, element("p", "why", position === 0 ? scene.assumptions : ""));
  for (const { seat, better } of comments) {
    // Some of the better move's cards may be among those that were played, and some are there twice.
    for (const card of better) {
      seatBoxes[seat].querySelector(`[data-card="${card}"]:not(.better)`)?.classList.add("better");
    }
  }
}

// The chart of a review

function drawChart() {
  const { seat, chances } = curves.find((curve) => curve.seat === viewingSeat());
  const [, chance] = chances.findLast(([at]) => at <= position) ?? chances[0];
  byId("chance").textContent = words.chance[seat].replace("#", `${Math.round(100 * chance)}%`);
  byId("cursor").setAttribute("x1", position);
  byId("cursor").setAttribute("x2", position);
  const line = byId("curve").querySelector(`[data-seat="${seat}"]`);
  byId("curve").querySelector(".seen")?.classList.remove("seen");
  line.classList.add("seen");
  line.parentNode.append(line); // The last line is drawn on top.
}

/** Put a dot for each mistake in its seat's lane, and let a click on the chart move there. */
function buildChart() {
  moments.forEach((moment, index) => {
    for (const { seat } of moment.comments.filter((comment) => comment.is_marked)) {
      const dot = element("button", "mark");
      dot.title = dot.ariaLabel = moment.caption;
      dot.style.left = `${(100 * (index + 1)) / moments.length}%`;
      dot.onclick = () => goTo(index + 1);
      byId(`lane-${seat}`).append(dot);
    }
  });
  byId("curve").onclick = (event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    goTo(Math.round((moments.length * (event.clientX - left)) / width));
  };
}

// The list of turns, and moving about

const isMarked = (moment) => moment.comments.some((comment) => comment.is_marked);

function opensTrick(moment, index) {
  return moment.trick !== null && moments.findIndex((other) => other.trick === moment.trick) === index;
}

/** Fill the list of turns, and return its button for each moment. */
function buildLog() {
  return moments.map((moment, index) => {
    if (opensTrick(moment, index)) byId("log").append(element("li", "trick", moment.trick_heading));
    const turn = element("span", "turn", moment.turn ?? "");
    const button = element("button", isMarked(moment) ? "marked" : "", turn, " ", moment.entry);
    button.tabIndex = -1;
    button.onclick = () => goTo(index + 1);
    byId("log").append(element("li", "", button));
    return button;
  });
}

const logButtons = buildLog();
const trickStarts = moments.flatMap((moment, index) => (opensTrick(moment, index) ? [index] : []));
const trickStops = [0, ...trickStarts, moments.length];
const markStops = moments.flatMap((moment, index) => (isMarked(moment) ? [index + 1] : []));
const stopBefore = (stops) => stops.findLast((stop) => stop < position) ?? position;
const stopAfter = (stops) => stops.find((stop) => stop > position) ?? position;

/** Where each key leads from the present position. */
const TARGETS = {
  ArrowLeft: () => Math.max(position - 1, 0),
  ArrowRight: () => Math.min(position + 1, moments.length),
  ArrowUp: () => stopBefore(trickStops),
  ArrowDown: () => stopAfter(trickStops),
  Home: () => 0,
  End: () => moments.length,
  p: () => stopBefore(markStops),
  n: () => stopAfter(markStops),
};
const KEY_OF_BUTTON = { first: "Home", back: "ArrowLeft", forward: "ArrowRight", last: "End", earlier: "p", later: "n" };

/** The number beside the slider is the turn's, as the command and the dataset count it. Tribute has none. */
function drawControls(past) {
  const turn = past.findLast((moment) => moment.turn !== null)?.turn;
  byId("position").textContent = turn === undefined ? "" : words.turn.replace("#", turn);
  byId("slider").value = position;
  byId("slider").ariaValueText = past.at(-1)?.caption ?? words.dealt;
  for (const [id, key] of Object.entries(KEY_OF_BUTTON)) byId(id).disabled = TARGETS[key]() === position;
  logButtons.forEach((button, index) => (button.ariaCurrent = index === position - 1 ? "step" : null));
  byId("log").scrollTop = (logButtons[position - 1]?.offsetTop ?? 0) - byId("log").clientHeight / 2;
}

function goTo(wanted) {
  position = Math.max(0, Math.min(moments.length, wanted));
  const past = moments.slice(0, position);
  const now = past.at(-1);
  seatBoxes.forEach((box, seat) => {
    drawHand(seat, past);
    drawPlayed(seat, onTheTable(past));
    box.classList.toggle("mover", now?.seat === seat);
  });
  drawCentre(now);
  drawComments(now);
  if (curves.length) drawChart();
  drawControls(past);
}

document.addEventListener("keydown", (event) => {
  const target = TARGETS[event.key] ?? TARGETS[event.key.toLowerCase()];
  const picksViewer = event.target === byId("viewer") && ["ArrowUp", "ArrowDown"].includes(event.key);
  if (!target || picksViewer || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  goTo(target());
});
for (const [id, key] of Object.entries(KEY_OF_BUTTON)) byId(id).onclick = () => goTo(TARGETS[key]());
byId("slider").oninput = (event) => goTo(Number(event.target.value));
byId("viewer").onchange = () => goTo(position);
if (curves.length) buildChart();
goTo(0);
