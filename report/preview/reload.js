// Added to each previewed page, after `news`: shows the last error, and reloads after a build.
if (news.error) {
  const box = document.createElement("pre");
  box.role = "alert";
  box.textContent = news.error;
  box.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9; max-height: 60vh; margin: 0;
    padding: 1.2rem; overflow: auto; font-size: 0.9rem; white-space: pre-wrap;
    background: #7a1616; color: white;`;
  document.body.append(box);
}

// Hidden tabs do not listen: a browser allows only six connections to one server.
let listening;
async function listen() {
  listening?.abort();
  const { signal } = (listening = new AbortController());
  while (!document.hidden && !signal.aborted) {
    try {
      const reply = await fetch(`${news.source}?${news.version}`, { signal });
      if ((await reply.text()) !== news.version) return location.reload();
    } catch {
      await new Promise((retry) => setTimeout(retry, 1000));
    }
  }
}
document.addEventListener("visibilitychange", listen);
listen();
