// What every mode shows: the board, who plays, and how the game stands.

import { acceptMoves } from "./aim.js";
import { drawPosition, other } from "./board.js";
import { $ } from "./dom.js";
import { markBoard } from "./insight.js";
import { t } from "./language.js";

export const winner = (view, resigned) => (resigned ? other(resigned) : view.result);

/**
 * `status` is shown while the game lasts. `onMove` unlocks the board; `busy` says that the
 * side to move is thinking; `resigned` is the colour that gave up.
 */
export function showTable(view, { names, status, onMove = null, busy = false, resigned = null }) {
  const over = Boolean(winner(view, resigned));
  drawPosition(view);
  markBoard();
  acceptMoves(over ? null : onMove);
  for (const colour of ["black", "white"]) {
    $(`#seat-${colour} b`).textContent = names[colour] || t(colour);
    $(`#seat-${colour}`).title = names[colour] || "";
    $(`#seat-${colour}`).classList.toggle("active", !over && view.to_move === colour);
  }
  $("#score").classList.toggle("over", over);
  $("#score").classList.toggle("busy", busy);
  $("#status").textContent = over ? ending(view, resigned) : (status ?? t("toMove", t(view.to_move)));
  const last = view.stones.at(-1);
  const parts = [t(view.rule), `${view.size} × ${view.size}`];
  if (last?.number) parts.push(t("moveAt", last.number, last.point));
  $("#setting").textContent = parts.join(" · ");
  $("#problem").textContent = "";
  $("#spoken").textContent = last ? `${t(last.colour)} ${last.point}` : "";
}

function ending(view, resigned) {
  if (resigned) return t("winsByResignation", t(other(resigned)));
  if (view.result === "draw") return t("draw");
  return t(view.winning_line.length ? "wins" : "winsByFoul", t(view.result));
}
