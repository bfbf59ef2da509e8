// The page's start: its language, its preferences, the keyboard, and which mode is on.

import { acceptMoves, ARROWS, moveCursor, playCursor } from "./aim.js";
import { server } from "./api.js";
import { drawPosition, view } from "./board.js";
import { DIFFICULTIES, RULES, setUpDialogs } from "./dialogs.js";
import { $, $$ } from "./dom.js";
import { setUpInsight } from "./insight.js";
import { language, translatePage } from "./language.js";
import * as friend from "./modes/friend.js";
import * as play from "./modes/play.js";
import * as review from "./modes/review.js";
import * as watch from "./modes/watch.js";
import { prefer, preferences } from "./store.js";

// A mode has enter(), leave(), and keys: the button that each key presses.
const MODES = new Map(Object.entries({ play, watch, review, friend }));
let mode;

function followAddress() {
  if (!MODES.has(location.hash.slice(1).split("/")[0])) history.replaceState(null, "", "#play");
  const [name, argument] = location.hash.slice(1).split("/");
  mode?.leave();
  mode = MODES.get(name);
  acceptMoves(null);
  for (const part of $$("[data-modes]")) part.hidden = !part.dataset.modes.split(" ").includes(name);
  for (const tab of $$("nav a")) tab.setAttribute("aria-current", tab.hash === `#${name}` && "page");
  mode.enter(argument);
}

/** `play.py --web` passes its options in the query. They start a game, once. */
function startFromQuery() {
  const query = new URLSearchParams(location.search);
  if (!location.search) return;
  const given = (setting, key, allowed) =>
    allowed.includes(query.get(key)) ? { [setting]: query.get(key) } : {};
  const size = Number(query.get("size"));
  const board = {
    ...given("rule", "rule", RULES),
    ...(Number.isInteger(size) && size >= 5 && size <= 22 && { size }),
  };
  const watching = query.get("mode") === "watch";
  if (watching) {
    const side = (colour) => given(colour, colour, server.players);
    watch.start({ ...board, ...side("black"), ...side("white"), blackModel: "", whiteModel: "" });
  } else {
    play.start({
      ...board,
      model: "",
      ...given("colour", "first", ["black", "white"]),
      ...given("opponent", "difficulty", DIFFICULTIES),
      ...given("opponent", "mode", ["human"]),
    });
  }
  history.replaceState(null, "", watching ? "/#watch" : "/#play");
}

function onKey(event) {
  const { key, target } = event;
  const typing = target.matches("select, textarea, input:not([type=checkbox])");
  const pressing = (key === " " || key === "Enter") && target.matches("button, a, input");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing || pressing || modified || $("dialog[open]") || !view) return;
  const onBoard = target === $("#board") && mode !== watch;
  const button = mode.keys[key] ?? mode.keys[key.toLowerCase()];
  if (key in ARROWS && (onBoard || !mode.keys.ArrowRight)) moveCursor(ARROWS[key]);
  else if (onBoard && (key === " " || key === "Enter")) playCursor();
  else if (onBoard && key === "Escape") target.blur();
  else if (button) $(button).click();
  else return;
  event.preventDefault();
}

function setUpPreferences() {
  for (const name of ["numbers", "sound", "confirm"]) {
    $(`#${name}`).checked = preferences[name];
    $(`#${name}`).onchange = ({ target }) => {
      prefer(name, target.checked);
      if (view) drawPosition();
    };
  }
  $("#language").onclick = () => {
    prefer("language", language === "zh" ? "en" : "zh");
    location.reload();
  };
}

translatePage();
setUpPreferences();
setUpDialogs();
setUpInsight(() => mode.refresh?.());
startFromQuery();
followAddress();
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
$("main").hidden = false;
