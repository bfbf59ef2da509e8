// Opening and saving records. The server reads and writes the formats.

import { call, Refusal, Task } from "./api.js";
import { RULES, translated } from "./dialogs.js";
import { $, html, setChoices } from "./dom.js";
import { t } from "./language.js";

const MAX_BYTES = 1 << 20; // the server's limit, checked here to save the upload
const dialog = $("#opener");
const rule = $("#opener select");
const reading = new Task();

export function askForRecord() {
  $("#open-error").textContent = "";
  if (!dialog.open) dialog.showModal();
}

export function saveRecord(record, format) {
  new Task().start(async (signal) => {
    const text = await call(`records/write?format=${format}`, record, signal);
    const href = URL.createObjectURL(new Blob([text]));
    html("a", { href, download: `gomoku.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** `onOpen` gets the games of a file that is chosen or dropped, or of text that is pasted. */
export function setUpRecords(onOpen) {
  const read = (blob) =>
    reading.start(async (signal) => {
      try {
        if (blob.size > MAX_BYTES) throw new Refusal(413, t("tooLarge"));
        const query = rule.value && `?rule=${rule.value}`;
        onOpen(await call(`records/read${query}`, blob, signal));
        dialog.close();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        askForRecord();
        $("#open-error").textContent = t("refused", error.message);
      }
    });
  setChoices(rule, [["", t("asRecorded")], ...translated(RULES)]);
  $("#opener form").onsubmit = (event) => {
    event.preventDefault();
    read(new Blob([$("#pasted").value]));
  };
  $("#file").onchange = ({ target }) => {
    if (target.files.length) read(target.files[0]);
    target.value = ""; // so that the same file can be chosen again
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    read(event.dataTransfer.files[0]);
  });
  addEventListener("paste", ({ clipboardData }) => {
    if (location.hash !== "#review" || dialog.open) return;
    read(clipboardData.files[0] ?? new Blob([clipboardData.getData("text")]));
  });
}
