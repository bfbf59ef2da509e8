// English or Chinese: the one chosen here, or else the first that the browser asks for.

import { $$ } from "./dom.js";
import { preferences } from "./store.js";
import en from "./text/en.js";
import zh from "./text/zh.js";

const TEXTS = { en, zh };
const wishes = [preferences.language, ...navigator.languages.map((tag) => tag.split("-")[0])];

export const language = wishes.find((wish) => wish in TEXTS) ?? "en";

/** The text for `key`, with {0}, {1} and so on filled in. */
export function t(key, ...values) {
  return (TEXTS[language][key] ?? key).replace(/\{(\d)\}/g, (_, index) => values[index]);
}

export const count = (number) => number.toLocaleString(language);

/** The chance of winning, in percent, for a value from -1 to 1. */
export const winRate = (value) => Math.round(50 + 50 * value);

export function translatePage() {
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  for (const each of $$("[data-text]")) each.textContent = t(each.dataset.text);
  for (const each of $$("[data-label]")) each.setAttribute("aria-label", t(each.dataset.label));
  for (const each of $$("[data-hint]")) each.placeholder = t(each.dataset.hint);
}
