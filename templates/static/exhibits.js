// Interactive charts and framed outputs. Each one loads this file, and the first load serves all.
window.labpressExhibits ??= (() => {
  const assets = new URL(".", document.currentScript.src);

  const draw = {
    plotly: (place, spec) => {
      const config = { responsive: true, displaylogo: false, showSendToCloud: false };
      return Plotly.newPlot(place, { ...spec, config });
    },
    vega: (place, spec) => vegaEmbed(place, spec, { actions: false, renderer: "svg" }),
  };

  function load(library) {
    const script = document.createElement("script");
    script.src = new URL(`charts/${library}.js`, assets);
    return new Promise((resolve, reject) => {
      script.onload = resolve;
      script.onerror = () => reject(new Error(`${script.src} did not load.`));
      document.head.append(script);
    });
  }

  function drawCharts() {
    const loaded = {};
    for (const chart of document.querySelectorAll(".chart[data-library]")) {
      const { library } = chart.dataset;
      const spec = JSON.parse(chart.querySelector("script").textContent);
      const place = chart.appendChild(document.createElement("div"));
      (loaded[library] ??= load(library))
        .then(() => draw[library](place, spec))
        .catch((error) => (place.textContent = error.message));
    }
  }

  addEventListener("DOMContentLoaded", drawCharts);
  addEventListener("message", ({ source, data: height }) => {
    for (const frame of document.querySelectorAll("iframe.output")) {
      if (frame.contentWindow === source && height > 0) frame.style.height = `${height}px`;
    }
  });
  return true;
})();
