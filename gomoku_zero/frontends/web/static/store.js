// What survives a reload. Each tab keeps its own games; a new tab starts from the latest.

const PREFIX = "gomoku-zero.1."; // the number is the version of what is stored

export function load(name, defaults) {
  try {
    const text = sessionStorage.getItem(PREFIX + name) ?? localStorage.getItem(PREFIX + name);
    return { ...defaults, ...JSON.parse(text) };
  } catch {
    return { ...defaults };
  }
}

export function save(name, value) {
  try {
    sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
  } catch {
    // Storage is full or switched off. The game goes on, until a reload.
  }
}

export const preferences = load("preferences", {
  language: null,
  numbers: true,
  sound: true,
  confirm: true,
  insight: true,
  heat: "visits",
});

export function prefer(name, value) {
  preferences[name] = value;
  save("preferences", preferences);
}
