// Stepping through a record under its win-rate graph, and trying other moves.

import { acceptMoves } from "../aim.js";
import { call, offeredModel, sleep, stream, Task } from "../api.js";
import { drawBetter } from "../board.js";
import { $, html, setChoices } from "../dom.js";
import { drawGraph, isFlawed } from "../graph.js";
import { clearInsight, think } from "../insight.js";
import { t, winRate } from "../language.js";
import { askForRecord, saveRecord, setUpRecords } from "../records.js";
import { load, preferences, save } from "../store.js";
import { showTable } from "../table.js";

const SETTLE_MS = 200; // no search while the person is still stepping
const NO_RECORD = { position: { rule: "freestyle", size: 15, moves: [] }, black: "", white: "" };

const looking = new Task();
const grading = new Task();
const state = load("review", {
  records: [NO_RECORD],
  index: 0,
  shown: 0, // how many of the record's moves are on the board
  variation: [], // the moves tried after those
  verdicts: [],
});

const record = () => state.records[state.index];
const moves = () => record().position.moves;
const position = () => ({
  ...record().position,
  moves: [...moves().slice(0, state.shown), ...state.variation],
});
const withModel = (request) => ({ ...request, model: offeredModel("", request.rule) });

export const reviewGame = (game) => open([game]);

function open(records, index = 0) {
  const shown = records[index].position.moves.length;
  save("review", Object.assign(state, { records, index, shown, variation: [], verdicts: [] }));
  if (location.hash === "#review") enter();
  else location.hash = "#review";
}

function go(number, variation = []) {
  Object.assign(state, { shown: Math.max(0, Math.min(moves().length, number)), variation });
  save("review", state);
  acceptMoves(null);
  showVerdicts();
  looking.start(async (signal) => {
    const view = await call("position", position(), signal);
    clearInsight();
    showTable(view, { names: record(), status: status(), onMove: tryMove });
    const verdict = variation.length ? null : state.verdicts[state.shown - 1];
    if (verdict && isFlawed(verdict)) drawBetter(verdict.missed_win[0] ?? verdict.best);
    if (view.result || !preferences.insight) return;
    await sleep(SETTLE_MS, signal);
    await think(withModel(position()), view, signal);
  });
}

function tryMove(point) {
  if (!state.variation.length && moves()[state.shown] === point) go(state.shown + 1);
  else go(state.shown, [...state.variation, point]);
}

function status() {
  const { result } = record();
  if (state.variation.length) return t("variationFrom", state.shown);
  if (!result || state.shown < moves().length) return undefined;
  return result === "draw" ? t("draw") : t("wins", t(result));
}

function showVerdicts() {
  const { verdicts, shown, variation } = state;
  const length = moves().length;
  drawGraph(verdicts, length, shown, go);
  $("#graded").textContent = verdicts.length < length ? t("grading", verdicts.length, length) : "";
  $("#verdict").textContent = variation.length ? variation.join(" ") : describe(verdicts[shown - 1]);
  $("#mistakes").replaceChildren(...verdicts.filter(isFlawed).map(chip));
  $("#leave-variation").hidden = !variation.length;
  $("#first").disabled = $("#back").disabled = !shown && !variation.length;
  $("#forward").disabled = shown === length || variation.length > 0;
  $("#last").disabled = shown === length && !variation.length;
}

function describe(verdict) {
  if (!verdict) return t(moves().length ? "tryAMove" : "noRecord");
  const move = `${verdict.number}. ${verdict.move}`;
  if (verdict.missed_win.length) return t("missedWin", move, verdict.missed_win.join(" "));
  if (verdict.mistake) return t("mistake", move, verdict.best);
  return t("soundMove", move, winRate(verdict.value));
}

function chip({ number, move, colour }) {
  const button = html("button", {}, html("i", { class: `disc ${colour}` }), `${number}. ${move}`);
  return Object.assign(button, { onclick: () => go(number) });
}

async function grade(signal) {
  if (state.verdicts.length === moves().length) return;
  const note = (verdict) => {
    state.verdicts[verdict.number - 1] = verdict;
    showVerdicts();
  };
  await stream("review", withModel(record().position), note, signal);
  save("review", state);
}

export function enter() {
  const title = ({ black, white }, index) =>
    [index, `${index + 1}. ${black || t("black")} – ${white || t("white")}`];
  setChoices($("#which-game"), state.records.map(title));
  Object.assign($("#which-game"), { value: state.index, hidden: state.records.length < 2 });
  refresh();
  grading.start(grade);
}

export function leave() {
  looking.stop();
  grading.stop();
}

export const refresh = () => go(state.shown, state.variation);
export const keys = { ArrowLeft: "#back", ArrowRight: "#forward", Home: "#first", End: "#last" };

setUpRecords(open);
$("#open").onclick = askForRecord;
$("#which-game").onchange = ({ target }) => open(state.records, Number(target.value));
$("#first").onclick = () => go(0);
$("#last").onclick = () => go(moves().length);
$("#forward").onclick = () => go(state.shown + 1);
$("#back").onclick = () =>
  state.variation.length ? go(state.shown, state.variation.slice(0, -1)) : go(state.shown - 1);
$("#leave-variation").onclick = () => go(state.shown);
for (const format of ["sgf", "psq"]) {
  const tried = () => ({ ...record(), position: position(), result: null });
  $(`#save-${format}`).onclick = () => saveRecord(state.variation.length ? tried() : record(), format);
}
