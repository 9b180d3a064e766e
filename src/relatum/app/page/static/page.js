// The server renders every view. This adds search as you type, the folding tree, corrections and their keys.
const $ = (selector, root = document) => root.querySelector(selector);
const box = $("input[type=search]");
const suggestions = $("#suggestions");
let busy = false;
let fading;

function say(text, isError = false) {
  const message = Object.assign($("#message"), { textContent: text, className: isError ? "error" : "", hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (message.hidden = true), isError ? 10000 : 4000);
}

async function ask(address, options) {
  try {
    return await fetch(address, options);
  } catch {
    throw new Error("The server does not answer. Is relatum serve still running?");
  }
}

const load = async (address) => new DOMParser().parseFromString(await (await ask(address)).text(), "text/html");
addEventListener("unhandledrejection", (event) => say(event.reason.message, true));

box.addEventListener("input", async () => {
  const text = box.value;
  const page = text.trim() && (await load(`/search?few&q=${encodeURIComponent(text)}`));
  if (text !== box.value) return;
  suggestions.hidden = !page;
  if (page) suggestions.replaceChildren(...($("#results", page) ?? $("main", page)).children);
});

addEventListener("input", async ({ target }) => {
  if (!target.dataset.suggest) return;
  const found = await (await ask(`/search.json?few&q=${encodeURIComponent(target.value)}`)).json();
  const items = found[target.dataset.suggest === "entity" ? "entities" : "relations"];
  $("#names").replaceChildren(...items.map((item) => new Option(item.name)));
});

addEventListener("toggle", async ({ target }) => {
  const address = target.dataset?.more;
  if (!address || $("ul", target)) return;
  const page = await load(address);
  if (!$("ul", target)) target.append($(".tree", page) ?? $(".empty", page));
}, true);

addEventListener("click", async (event) => {
  if (!event.target.closest("[role=search]")) suggestions.hidden = true;
  if (!event.target.matches(".rest")) return;
  event.preventDefault();
  event.target.parentNode.replaceWith(...$(".tree", await load(event.target.href)).children);
});

addEventListener("submit", async (event) => {
  const { action } = event.target.dataset;
  if (!action) return;
  event.preventDefault();
  if (busy) return; // a second key must not judge a link that is not on the screen yet
  busy = true;
  try {
    const body = JSON.stringify({ action, ...Object.fromEntries(new FormData(event.target)) });
    const headers = { "Content-Type": "application/json" };
    const answer = await (await ask("/correct", { method: "POST", headers, body })).json();
    if (answer.error) return say(answer.error, true);
    if (answer.go) history.replaceState(null, "", answer.go);
    const page = await load(location.href);
    $("main").replaceWith($("main", page));
    document.title = page.title;
    say(answer.done);
  } finally {
    busy = false;
  }
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") {
    suggestions.hidden = true;
    document.activeElement.blur();
  } else if (step && event.target.closest("[role=search]")) {
    const stops = [box, ...suggestions.querySelectorAll("a")];
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
    event.preventDefault();
  } else if (!event.target.matches("input, select") && !event.repeat) {
    if (event.key === "/") {
      box.select();
      event.preventDefault();
    }
    $(`[data-key="${CSS.escape(event.key)}"]`)?.click();
  }
});
