// Aids to reading a report: the current section, figures that enlarge, and boxes that scroll.

const TOP_OF_VIEW = 100;

function followReader(outline) {
  const links = all("a", outline);
  const isReached = (link) =>
    document.getElementById(link.getAttribute("href").slice(1))?.getBoundingClientRect().top < TOP_OF_VIEW;
  addEventListener("scroll", () => {
    const current = links.findLast(isReached);
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  });
}

function enlarge(image) {
  const close = make("button", { type: "button", className: "close" }, label("Close"));
  const { src, alt, className } = image;
  const dialog = make("dialog", { className: "enlarged", ariaLabel: alt }, close, make("img", { src, alt, className }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

// The image stays as it is in the page, for the preview replaces prose around it.
function enableEnlarging(image) {
  Object.assign(image, { tabIndex: 0, role: "button", title: label("Enlarge") });
  image.addEventListener("click", () => enlarge(image));
  image.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    enlarge(image);
  });
}

// Whatever scrolls must be within reach of the keyboard.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});

whenParsed(() => {
  all(".outline").forEach(followReader);
  all("main :is(figure img, .plot):not(.maths, a *, .card *)").forEach(enableEnlarging);
  document.fonts.ready.then(() => all("pre, .equation").forEach((box) => scrollers.observe(box)));
});
