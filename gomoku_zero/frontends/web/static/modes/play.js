// A game against the AI, or between two people at this screen.

import { acceptMoves } from "../aim.js";
import { call, offeredModel, sleep, Task } from "../api.js";
import { askSettings, confirmResignation } from "../dialogs.js";
import { $ } from "../dom.js";
import { clearInsight, think } from "../insight.js";
import { t } from "../language.js";
import { load, save } from "../store.js";
import { showTable, winner } from "../table.js";
import { reviewGame } from "./review.js";

const SHORTEST_REPLY_MS = 350; // an instant reply hides which stone is new

const task = new Task();
const game = load("play", {
  settings: { opponent: "hard", colour: "black", model: "", rule: "freestyle", size: 15 },
  moves: [],
  resigned: null,
});
let view;

const position = () => ({ rule: game.settings.rule, size: game.settings.size, moves: game.moves });
const model = () => offeredModel(game.settings.model, game.settings.rule);
const request = (player) => ({ ...position(), player, model: model() });
const twoPeople = () => game.settings.opponent === "human";
const isHuman = (colour) => twoPeople() || colour === game.settings.colour;
const lastOwnMove = () => view.stones.findLast((stone) => isHuman(stone.colour))?.number;

function names() {
  const name = (colour) => (isHuman(colour) ? t("you") : t("ai", t(game.settings.opponent)));
  return twoPeople() ? { black: "", white: "" } : { black: name("black"), white: name("white") };
}

/** Change the game, show it, and let the AI reply if it is its turn. */
function update(changes) {
  save("play", Object.assign(game, changes));
  acceptMoves(null); // until the view has caught up with the game
  $("#hint").disabled = $("#undo").disabled = true;
  task.start(async (signal) => {
    view = await call("position", position(), signal);
    const aiMoves = !winner(view, game.resigned) && !isHuman(view.to_move);
    show(aiMoves);
    if (!aiMoves) return;
    const reply = think(request(game.settings.opponent), view, signal);
    try {
      const [{ move }] = await Promise.all([reply, sleep(SHORTEST_REPLY_MS, signal)]);
      play(move);
    } catch (error) {
      if (!signal.aborted) showTable(view, { names: names() }); // no longer thinking, still locked
      throw error;
    }
  });
}

function play(point) {
  update({ moves: [...game.moves, point] });
}

function show(busy) {
  const over = Boolean(winner(view, game.resigned));
  const status = busy ? t("thinking") : twoPeople() ? undefined : t("yourMove");
  showTable(view, { names: names(), status, busy, resigned: game.resigned, onMove: busy ? null : play });
  $("#undo").disabled = !lastOwnMove() && !game.resigned;
  $("#hint").disabled = over || busy;
  $("#resign").hidden = over;
  $("#review-play").hidden = !over;
}

export function start(settings) {
  const changes = { settings: { ...game.settings, ...settings }, moves: [], resigned: null };
  save("play", Object.assign(game, changes));
}

export function enter() {
  clearInsight();
  update();
}

export const leave = () => task.stop();
export const keys = { u: "#undo", h: "#hint", n: "#new-play" };

$("#new-play").onclick = () =>
  askSettings(game.settings, (settings) => {
    start(settings);
    enter();
  });
$("#undo").onclick = () => {
  clearInsight();
  update(game.resigned ? { resigned: null } : { moves: game.moves.slice(0, lastOwnMove() - 1) });
};
$("#hint").onclick = () => task.start((signal) => think(request("hard"), view, signal, { hint: true }));
$("#resign").onclick = () =>
  confirmResignation(() => {
    if (!view.result) update({ resigned: twoPeople() ? view.to_move : game.settings.colour });
  });
$("#review-play").onclick = () =>
  reviewGame({ position: position(), ...names(), result: winner(view, game.resigned) });
