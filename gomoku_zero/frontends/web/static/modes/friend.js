// A game over the network. The server keeps it; this browser keeps only the key to its seat.

import { call, server, stream, Task } from "../api.js";
import { other } from "../board.js";
import { askSettings, confirmResignation } from "../dialogs.js";
import { $, toast } from "../dom.js";
import { clearInsight } from "../insight.js";
import { t } from "../language.js";
import { load, save } from "../store.js";
import { showTable, winner } from "../table.js";
import { reviewGame } from "./review.js";

const task = new Task();
const state = load("friend", {
  settings: { colour: "black", rule: "freestyle", size: 15 },
  key: crypto.getRandomValues(new Uint32Array(4)).join("-").padEnd(16, "-"),
  room: null,
});
let room; // as the server last sent it
let send;

const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
const origin = (isLocal && server.address) || location.origin;

/** `invited` is the room that the link names, if any. */
export function enter(invited) {
  if (/^[\w-]+$/.test(invited ?? "")) state.room = invited;
  save("friend", state);
  clearInsight();
  showInvitation(null);
  task.start(async (signal) => {
    if (state.room) await visit(signal);
    const { rule, size } = state.settings;
    const view = await call("position", { rule, size, moves: [] }, signal);
    showTable(view, { names: {}, status: t("noRoom") });
    showInvitation(null);
  });
}

/** Stay in the room, through any number of reconnections, until it is no more. */
async function visit(signal) {
  history.replaceState(null, "", `#friend/${state.room}`);
  try {
    await stream(`rooms/${state.room}`, { key: state.key }, show, signal);
  } catch (error) {
    if (error.status !== 404) throw error;
    toast(t("roomGone"));
    save("friend", Object.assign(state, { room: null }));
    history.replaceState(null, "", "#friend");
  }
}

function show(update, reply) {
  [room, send] = [update, reply];
  const { view, seat, resigned } = room;
  const onMove = seat === view.to_move ? (point) => send({ action: "move", point }) : null;
  showTable(view, { names: names(), status: status(), resigned, onMove });
  showInvitation(room);
}

function names() {
  const name = (colour) => {
    if (colour === room.seat) return t("you");
    if (room.full && !room.present.includes(colour)) return t("away");
    return t(room.seat ? "yourFriend" : colour);
  };
  return { black: name("black"), white: name("white") };
}

function status() {
  if (!room.seat) return t("onlooker", t(room.view.to_move));
  if (!room.full) return t("waitingForFriend");
  return t(room.seat === room.view.to_move ? "yourMove" : "friendsMove");
}

/** The link, the buttons and any offer, for a room or for none. */
function showInvitation(current) {
  const { view, seat, offer, resigned } = current ?? {};
  const over = Boolean(view && winner(view, resigned));
  const offered = Boolean(offer && seat && offer.by === other(seat));
  $("#invitation").hidden = !current;
  $("#link").value = `${origin}/#friend/${state.room}`;
  $("#invitation-help").textContent = t(!current ? "roomHelp" : current.full ? "linkFull" : "linkHelp");
  $("#loopback").hidden = Boolean(server.address) || !isLocal;
  $("#ask-undo").hidden = $("#resign-room").hidden = !seat || over;
  $("#ask-undo").disabled = Boolean(offer) || !view?.stones.some((stone) => stone.colour === seat);
  $("#rematch").hidden = !seat || !over;
  $("#rematch").disabled = Boolean(offer);
  $("#review-room").hidden = !over;
  $("#offer").hidden = !offer || !seat;
  $("#offer p").textContent = t(offered ? `${offer.action}Offered` : "offerSent");
  $("#offer .buttons").hidden = !offered;
}

export const leave = () => task.stop();
export const keys = { n: "#new-friend" };

$("#new-friend").onclick = () =>
  askSettings(state.settings, (settings) =>
    task.start(async (signal) => {
      state.settings = settings;
      enter((await call("rooms", { ...settings, key: state.key }, signal)).room);
    }));
$("#ask-undo").onclick = () => send({ action: "undo" });
$("#rematch").onclick = () => send({ action: "rematch" });
$("#accept").onclick = () => send({ action: room.offer.action });
$("#decline").onclick = () => send({ action: "decline" });
$("#resign-room").onclick = () => confirmResignation(() => send({ action: "resign" }));
$("#review-room").onclick = () => {
  const { rule, size, stones } = room.view;
  const position = { rule, size, moves: stones.map((stone) => stone.point) };
  reviewGame({ position, black: "", white: "", result: winner(room.view, room.resigned) });
};
$("#copy").onclick = () => {
  $("#link").select();
  // The newer clipboard API needs HTTPS, which a home network seldom has.
  if (document.execCommand("copy")) toast(t("copied"));
};
