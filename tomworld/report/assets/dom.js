"use strict";
// Elements are built from nodes and never from markup, so that text stays text.

const DATA = JSON.parse(document.getElementById("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

/** Replaces a node's children. Lists are flattened, and false and null are left out. */
function put(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) node.append(child);
  }
  return node;
}

const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const span = (kind, ...children) => el("span", { class: kind }, children);
const note = (...children) => el("p", { class: "note" }, children);
const card = (title, ...children) => el("section", { class: "card" }, el("h3", {}, title), children);
const button = (label, onclick, more = {}) => el("button", { type: "button", onclick, ...more }, label);

function table(headings, rows) {
  const head = el("thead", {}, el("tr", {}, headings.map((heading) => el("th", {}, heading))));
  const body = el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell)))));
  return el("div", { class: "scroll" }, el("table", {}, head, body));
}

const number = (value) => value.toLocaleString("en");
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
// Halves go to the even number, as they do in the terminal.
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
const hundredths = (share) => WHOLE.format(share * 100);
const percent = (share) => (share == null ? "–" : `${hundredths(share)}%`);
const distinct = (values) => [...new Set(values)];
const byValue = (a, b) => a.localeCompare(b, "en", { numeric: true });

/** The first eight colours are chosen to tell apart; later ones go round the wheel. */
const colourOf = (index) => (index < 8 ? `var(--c${index})` : `hsl(${(index * 137.5) % 360} 45% 50%)`);
const swatch = (colour) => el("span", { class: "swatch", style: { background: colour } });
const runName = (run) => [swatch(colourOf(run.index)), run.name];
