
function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function start() {
  const { figures, panels, config } = JSON.parse(await unpacked("payload"));
  document.querySelectorAll(".live").forEach((host, i) => mountPanel(host, panels[i].stops)(panels[i].chosen));
  if (figures.length) {
    const script = document.createElement("script");
    script.textContent = await unpacked("plotly");
    document.head.append(script);
  }
  const font = (color) => ({ color, family: "system-ui, sans-serif" });
  for (const host of document.querySelectorAll("[data-figure]")) {
    const { data, layout } = figures[host.dataset.figure];
    await Plotly.newPlot(host, data, { ...structuredClone(layout), font: font(getComputedStyle(host).color) }, config);
  }
  // Plotly can't redraw in time for the printer, so paper gets a picture of its own size.
  for (const host of document.querySelectorAll("[data-figure]")) {
    const { data, layout } = figures[host.dataset.figure];
    const alone = host.closest(".charts").children.length === 1;
    const size = { format: "svg", width: alone ? 800 : 440, height: alone ? layout.height : 380 };
    const picture = Object.assign(new Image(), { className: "paper", alt: host.previousElementSibling.textContent });
    picture.src = await Plotly.toImage({ data, layout: { ...layout, font: font("#1c2530") } }, size);
    host.after(picture);
    host.classList.add("screen");
  }
  document.body.dataset.ready = "true";
}
start();
