// Whatever comes from a file goes in as a text node, so it stays text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setContent(id, ...parts) {
  const shown = parts.filter(Boolean);
  $(id).replaceChildren(...shown);
  $(id).hidden = !shown.length;
}
