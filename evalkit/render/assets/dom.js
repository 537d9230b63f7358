"use strict";
// Building elements and wording them. Text only ever becomes text nodes: nothing is parsed as HTML.

const WORDS = JSON.parse(document.getElementById("words").textContent);
const LOCALE = document.documentElement.lang;
const FORMATS = [0, 1, 2].map((n) => new Intl.NumberFormat(LOCALE, { maximumFractionDigits: n }));
const byId = (id) => document.getElementById(id);

/** h("p.muted.small", {title: "…", onclick: f}, "text", child, [children]); falsy ones are left out. */
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const part of parts.flat(Infinity)) {
    if (!part) continue;
    if (part.constructor !== Object) element.append(part);
    else for (const [name, value] of Object.entries(part)) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value != null && value !== false) element.setAttribute(name, value);
    }
  }
  return element;
}

function fill(element, ...parts) {
  element.replaceChildren(...parts.flat(Infinity).filter(Boolean));
}

/** The text `key` in the page's language, as `Words` gives it in Python. */
function say(key, values = {}) {
  const form = WORDS[key].split("|").at(values.n === 1 ? 0 : -1);
  return form.replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name]);
}

/** The words for a name that evalkit knows, such as an event; a user's own name stays as it is. */
const named = (group, name) => WORDS[`${group}.${name}`] ?? name;
const number = (value, digits = 2) => (value == null ? "–" : FORMATS[digits].format(value));
const percent = (rate) => rate.toLocaleString(LOCALE, { style: "percent" });
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const TONES = { pass: "pass", passed: "pass", fail: "fail", failed: "fail", error: "warn" };
const badge = (state) => h(`span.badge.${TONES[state] ?? ""}`, say(`state.${state}`));

/** Whether a key press is a shortcut, rather than typing or the browser's own business. */
const isShortcut = (event) =>
  !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.matches("input, textarea, select");
