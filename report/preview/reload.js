// Added to each previewed page, after `news`: shows the last error, and reloads after a build.
if (news.error) {
  const box = document.createElement("pre");
  box.role = "alert";
  box.textContent = news.error;
  box.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9; max-height: 60vh; margin: 0;
    padding: 1.2rem; overflow: auto; white-space: pre-wrap; background: #7a1616; color: white;`;
  document.body.append(box);
}

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
(async () => {
  for (;;) {
    // Hidden tabs do not listen: a browser allows only six connections to one server.
    const reply = document.hidden ? null : await fetch(`${news.source}?${news.version}`).catch(() => null);
    if (!reply?.ok) await pause(500);
    else if ((await reply.text()) !== news.version) return location.reload();
  }
})();
