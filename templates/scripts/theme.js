// Light or dark: the reader's choice holds for every page, in every tab.

// Storage may be forbidden. The choice then lasts for this page.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {}
}

function restoreTheme() {
  withStorage(({ labpressTheme }) => labpressTheme && (page.dataset.theme = labpressTheme));
}

function switchTheme() {
  page.dataset.theme = getComputedStyle(page).colorScheme === "dark" ? "light" : "dark";
  withStorage((storage) => (storage.labpressTheme = page.dataset.theme));
}

restoreTheme();
addEventListener("storage", restoreTheme);
addEventListener("pageshow", restoreTheme); // Back brings a page back as it was, and runs no script
whenParsed(() => document.querySelector(".theme")?.addEventListener("click", switchTheme));
