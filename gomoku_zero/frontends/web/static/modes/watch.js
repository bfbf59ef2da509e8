// Two of the server's players against each other.

import { call, offeredModel, sleep, Task } from "../api.js";
import { askSettings } from "../dialogs.js";
import { $ } from "../dom.js";
import { clearInsight, think } from "../insight.js";
import { count, t } from "../language.js";
import { load, save } from "../store.js";
import { showTable } from "../table.js";
import { reviewGame } from "./review.js";

const SHORTEST_MOVE_MS = 250;
const ALPHA_BETA_PLAYERS = ["minimax", "alphabeta", "classical"];

const task = new Task();
const game = load("watch", {
  settings: {
    black: "hard", white: "alphabeta", blackModel: "", whiteModel: "",
    ms: 1000, opening: "balanced", rule: "freestyle", size: 15,
  },
  moves: null, // until the opening is chosen
});
let view;
let movesToPlay = 0; // 0 when paused, 1 for a step, Infinity when running

const position = () => ({ rule: game.settings.rule, size: game.settings.size, moves: game.moves });
const names = () => ({ black: t(game.settings.black), white: t(game.settings.white) });

function run(moves) {
  movesToPlay = moves;
  task.start(async (signal) => {
    try {
      game.moves ??= await opening(signal);
      for (;;) {
        save("watch", game);
        view = await call("position", position(), signal);
        if (view.result || !movesToPlay) break;
        show();
        game.moves.push(await chooseMove(signal));
        movesToPlay -= 1;
      }
    } finally {
      if (!signal.aborted) movesToPlay = 0;
      if (!signal.aborted && view) show();
    }
  });
}

async function opening(signal) {
  const { rule, size, opening: kind } = game.settings;
  return kind === "balanced" ? (await call("opening", { rule, size }, signal)).moves : [];
}

async function chooseMove(signal) {
  const { settings } = game;
  const player = settings[view.to_move];
  const model = offeredModel(settings[`${view.to_move}Model`], settings.rule);
  const reply = think({ ...position(), player, model, ms: settings.ms }, view, signal);
  const [{ move }] = await Promise.all([reply, sleep(SHORTEST_MOVE_MS, signal)]);
  if (ALPHA_BETA_PLAYERS.includes(player)) showPruning(await call("pruning", position(), signal));
  return move;
}

function show() {
  const busy = movesToPlay > 0;
  const status = busy ? t("isThinking", t(view.to_move)) : t("paused", t(view.to_move));
  showTable(view, { names: names(), status, busy });
  $("#run").textContent = t(movesToPlay > 1 ? "pause" : "run");
  $("#run").disabled = Boolean(view.result);
  $("#step").disabled = Boolean(view.result) || busy;
}

function showPruning({ depth, pruned, unpruned }) {
  if (!depth) return; // the move was forced, so there was no search to compare
  $("#pruning").hidden = false;
  $("#pruning h2").textContent = t("pruningAt", depth, game.moves.length + 1);
  $("#pruned").textContent = count(pruned);
  $("#unpruned").textContent = count(unpruned);
  $("#pruned-share").value = pruned / Math.max(unpruned, 1);
}

export function start(settings) {
  save("watch", Object.assign(game, { settings: { ...game.settings, ...settings }, moves: null }));
}

export function enter() {
  $("#pruning").hidden = true;
  clearInsight();
  run(0);
}

export const leave = () => task.stop();
export const keys = { " ": "#run", ArrowRight: "#step", n: "#new-watch" };

$("#run").onclick = () => run(movesToPlay > 1 ? 0 : Infinity);
$("#step").onclick = () => run(1);
$("#review-watch").onclick = () =>
  reviewGame({ position: { ...position(), moves: [...(game.moves ?? [])] }, ...names() });
$("#new-watch").onclick = () =>
  askSettings(game.settings, (settings) => {
    start(settings);
    enter();
    run(Infinity);
  });
