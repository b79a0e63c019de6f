function unpacked(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

const font = (color) => ({ color, family: "system-ui, sans-serif" });

// Plotly can't redraw in time for the printer, so paper gets a picture of its own size.
async function printable(host, { data, layout }, width, height) {
  const picture = Object.assign(new Image(), { className: "paper", alt: host.previousElementSibling.textContent });
  const inked = { data, layout: { ...layout, paper_bgcolor: "#fff", font: font("#1c2530") } };
  picture.src = await Plotly.toImage(inked, { format: "svg", width, height });
  host.after(picture);
  host.classList.add("screen");
}

async function drawAll(part, { figures, config }, panels) {
  for (const host of part.querySelectorAll(".live")) await panels.get(host).draw();
  const hosts = [...part.querySelectorAll("[data-figure]")];
  for (const host of hosts) {
    const { data, layout } = figures[host.dataset.figure];
    await Plotly.newPlot(host, data, { ...structuredClone(layout), font: font(getComputedStyle(host).color) }, config);
  }
  for (const host of hosts) {
    const figure = figures[host.dataset.figure], alone = host.closest(".charts").children.length === 1;
    await printable(host, figure, alone ? 800 : 440, alone ? figure.layout.height : 380);
  }
  for (const area of part.querySelectorAll(".ec-area.js-plotly-plot")) {
    const ink = { marker: { color: "#1c2530", size: 11 }, textfont: { color: "#1c2530", size: 12 } };
    const data = area.data.map((trace) => (trace.marker ? { ...trace, ...ink } : trace));
    await printable(area, { data, layout: structuredClone(area.layout) }, 280, 260);
  }
  part.dataset.drawn = "true";
}

async function start() {
  const content = JSON.parse(await unpacked("payload"));
  const panels = new Map([...document.querySelectorAll(".live")].map((host, i) => {
    const panel = mountPanel(host, content.panels[i].stops);
    panel.choose(content.panels[i].chosen);
    return [host, panel];
  }));
  if (content.figures.length + panels.size) {
    const script = document.createElement("script");
    script.textContent = await unpacked("plotly");
    document.head.append(script);
  }

  // A chart can be measured only once its fold is open.
  const drawing = new Map(), folds = [...document.querySelectorAll(".fold")];
  const draw = (part) => drawing.get(part) ?? drawing.set(part, drawAll(part, content, panels)).get(part);
  for (const fold of folds) {
    fold.addEventListener("toggle", () => fold.open && draw(fold));
    if (fold.open) draw(fold);
  }
  for (const button of document.querySelectorAll("[data-print]")) {
    button.addEventListener("click", async () => {
      for (const fold of folds) fold.open = button.dataset.print === "all";
      for (const fold of folds) if (fold.open) await draw(fold);
      print();
    });
  }
  await draw(document.querySelector(".first"));
  document.body.dataset.ready = "true";
}
offerTakeAway(() => {});
start();
