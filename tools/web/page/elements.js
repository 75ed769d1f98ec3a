// Finds and fills the page's elements. Text is only ever set as text, so a name in a user's file cannot be markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${type.name} called ${id}`);
  }
  return found;
}

/**
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  element(id, HTMLElement).textContent = text;
}

/**
 * @param {string} id
 * @param {boolean} isShown
 */
export function show(id, isShown) {
  element(id, HTMLElement).hidden = !isShown;
}

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {(string | Node)[]} children
 */
export function create(tag, ...children) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

/**
 * @param {string} id
 * @param {string[][]} rows
 */
export function fillTable(id, rows) {
  const made = rows.map((cells) => create("tr", ...cells.map((cell) => create("td", cell))));
  element(id, HTMLElement).replaceChildren(...made);
}

/** @param {unknown} notice A text or an error. */
export function addNotice(notice) {
  const text = notice instanceof Error ? `error: ${notice.message}` : String(notice);
  element("notices", HTMLElement).append(create("li", text));
}

export function clearNotices() {
  setText("notices", "");
}
