// Light or dark.

const { dataset } = document.documentElement;

export function restoreTheme() {
  const theme = /\bferritas-theme=(light|dark)\b/.exec(document.cookie)?.[1];
  if (theme) dataset.theme = theme;
}

export function switchTheme() {
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  // Local storage belongs to one port, and each run of a game has another.
  document.cookie = `ferritas-theme=${dataset.theme}; path=/; max-age=31536000; samesite=strict`;
}
