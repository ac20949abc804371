// What the other scripts share. Every page reads whole without any of them.

const page = document.documentElement;
const root = document.currentScript.dataset.root;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const whenParsed = (work) => document.addEventListener("DOMContentLoaded", work);

// A label in the page's language, from layout/page.html.
const labels = JSON.parse(document.currentScript.dataset.labels ?? "{}");
const label = (english) => labels[english] ?? english;

// Strings among the children become text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

page.classList.add("scripted");
