// Added to each previewed page, after `news`: shows how the build stands, and keeps the page current.
document.currentScript.remove();
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
let source = parse(document.documentElement.outerHTML);

if (news.error) {
  const box = document.createElement("pre");
  box.role = "alert";
  box.textContent = news.error;
  box.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9; max-height: 60vh; margin: 0;
    padding: 1.2rem; overflow: auto; font-size: 0.9rem; white-space: pre-wrap;
    background: #7a1616; color: white;`;
  document.body.append(box);
}

// It stands outside the body, which must stay as the build wrote it.
const badge = Object.assign(document.createElement("div"), { role: "status", textContent: "Building…" });
badge.style.cssText = `position: fixed; inset: auto 1rem 1rem auto; z-index: 10; padding: 0.4rem 0.9rem;
  border-radius: 1rem; font: 0.9rem system-ui, sans-serif; background: #1c1e21; color: white;`;
const QUICK_BUILD_MS = 400;
function showProgress({ is_building }) {
  if (!is_building) return badge.remove();
  if (badge.isConnected) return;
  document.documentElement.append(badge);
  badge.animate({ opacity: [0, 0] }, QUICK_BUILD_MS);
}
showProgress(news);

// Loading a page full of formulas takes longer than building it, so prose is replaced in place.
// `shown` was made from `old`. Returns false where a script may have a hand in what differs.
const SCRIPTED = "script, form, button, nav, table";
function patch(shown, old, fresh) {
  if (old.matches?.(SCRIPTED) || !old.cloneNode().isEqualNode(fresh.cloneNode())) return false;
  const lists = [shown, old, fresh].map((parent) => [...parent.childNodes]);
  const [live, before, after] = lists;
  if (live.length !== before.length) return false;
  let next = null;
  while (before[0]?.isEqualNode(after[0])) lists.forEach((list) => list.shift());
  while (before.at(-1)?.isEqualNode(after.at(-1))) [next] = lists.map((list) => list.pop());
  if (before.length === 1 && after.length === 1 && patch(live[0], before[0], after[0])) return true;

  const isScripted = (node) => node.matches?.(SCRIPTED) || node.querySelector?.(SCRIPTED);
  if ([...before, ...after].some(isScripted)) return false;
  for (const node of live) node.remove();
  for (const node of after) shown.insertBefore(document.importNode(node, true), next);
  return true;
}

async function update(latest, signal) {
  if (latest.reloads !== news.reloads) return false;
  const fresh = parse(await (await fetch(location.href, { signal })).text());
  fresh.body.lastChild.remove(); // this script
  const isPatched = ["head", "body"].every((part) => patch(document[part], source[part], fresh[part]));
  [source, news.version] = [fresh, latest.version];
  return isPatched;
}

// Hidden tabs do not listen: a browser allows only six connections to one server.
let listening;
async function listen() {
  listening?.abort();
  const { signal } = (listening = new AbortController());
  while (!document.hidden && !signal.aborted) {
    try {
      const latest = await (await fetch(`${news.address}?${news.stamp}`, { signal })).json();
      if (latest.version !== news.version && !(await update(latest, signal))) return location.reload();
      news.stamp = latest.stamp;
      showProgress(latest);
    } catch {
      await new Promise((retry) => setTimeout(retry, 1000));
    }
  }
}
document.addEventListener("visibilitychange", listen);
listen();
