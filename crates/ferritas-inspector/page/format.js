// Numbers and values as text.

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} number */
export function count(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export function counted(number, one, many = `${one}s`) {
  return `${count(number)} ${number === 1 ? one : many}`;
}

/** @param {number} share From 0 to 1. */
export function percent(share) {
  return `${(share * 100).toFixed(0)}%`;
}

/** @param {number} milliseconds */
export function time(milliseconds) {
  if (milliseconds < 1) return `${(milliseconds * 1000).toFixed(milliseconds < 0.01 ? 1 : 0)} µs`;
  return `${milliseconds.toFixed(milliseconds < 100 ? 2 : 0)} ms`;
}

/** @param {number} number */
export function bytes(number) {
  if (number < 1000) return `${count(number)} B`;
  return number < 1e6 ? `${(number / 1e3).toFixed(1)} kB` : `${(number / 1e6).toFixed(1)} MB`;
}

/**
 * `Position { x: 1 }` as `x: 1`, for a place that names the component already.
 * @param {string} name
 * @param {string} text
 */
export function bare(name, text) {
  const inside = text.startsWith(name)
    ? /^(?: \{ (.*?)(?: \}|(…))|\((.*?)(?:\)|(…)))$/s.exec(text.slice(name.length))
    : null;
  return inside ? inside.slice(1).join("") : text;
}

/**
 * Like `bare`, with long fractions rounded, but none inside a string.
 * @param {string} name
 * @param {string} text
 */
export function brief(name, text) {
  return bare(name, text).replace(/"(?:[^"\\]|\\.)*"?|\b\d+\.\d{3,}\b/g, (match) => {
    if (match.startsWith('"')) return match;
    return Number(match) < 0.1 ? Number(match).toPrecision(1) : Number(match).toFixed(2);
  });
}
