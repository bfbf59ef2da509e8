// The questions that the page asks: how to set up a game, and whether to resign.

import { modelFits, offeredModel, server } from "./api.js";
import { $, $$, setChoices } from "./dom.js";
import { t } from "./language.js";

export const RULES = ["freestyle", "standard", "renju"];
export const DIFFICULTIES = ["easy", "medium", "hard"];
const SIZES = Array.from({ length: 18 }, (_, index) => index + 5);
const TIMES = [100, 300, 1000, 3000, 10000];
const MODEL_FIELDS = ["model", "blackModel", "whiteModel"];

const form = $("#setup form");
const fields = form.elements;

export const translated = (keys) => keys.map((key) => [key, t(key)]);

/** Show the current mode's settings, and pass the chosen ones to `onStart`. */
export function askSettings(current, onStart) {
  const keys = Object.keys(current);
  for (const key of keys) fields[key].value = current[key];
  explain();
  const read = (key) => {
    const { value } = fields[key];
    // The first model is not remembered by name, so that a new --model takes its place.
    if (MODEL_FIELDS.includes(key) && value === offeredModel("", fields.rule.value)) return "";
    return typeof current[key] === "number" ? Number(value) : value;
  };
  form.onsubmit = () => onStart(Object.fromEntries(keys.map((key) => [key, read(key)])));
  $("#setup").showModal();
}

export function confirmResignation(onYes) {
  $("#question form").onsubmit = onYes;
  $("#question").showModal();
}

function explain() {
  $("#rule-help").textContent = t(`${fields.rule.value}Help`);
  const noAi = location.hash === "#play" && fields.opponent.value === "human";
  fields.colour.disabled = fields.model.disabled = noAi;
  for (const select of MODEL_FIELDS.map((name) => fields[name])) {
    for (const option of select.options) option.disabled = !modelFits(option.value, fields.rule.value);
    select.value = offeredModel(select.value, fields.rule.value);
  }
}

export function setUpDialogs() {
  setChoices(fields.opponent, translated([...DIFFICULTIES, "human"]));
  setChoices(fields.colour, [["black", t("blackFirst")], ["white", t("white")]]);
  setChoices(fields.black, translated(server.players));
  setChoices(fields.white, translated(server.players));
  setChoices(fields.ms, TIMES.map((ms) => [ms, t("seconds", ms / 1000)]));
  setChoices(fields.opening, translated(["balanced", "emptyBoard"]));
  setChoices(fields.rule, translated(RULES));
  setChoices(fields.size, SIZES.map((size) => [size, `${size} × ${size}`]));
  const models = Object.keys(server.models);
  for (const name of MODEL_FIELDS) {
    setChoices(fields[name], models.map((model) => [model, model]));
    if (models.length === 1) fields[name].parentElement.dataset.modes = "";
  }
  form.onchange = explain;
  for (const button of $$("[data-closes]")) button.onclick = () => button.closest("dialog").close();
}
