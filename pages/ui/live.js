// The matrix and the curves give way, so that the whole panel stays in the window.
function fit(host) {
  const [row, main] = [host.querySelector(".ec-row"), host.closest("[data-testid=stMain]")];
  if (!main) return;
  const rest = host.getBoundingClientRect().bottom + main.scrollTop - row.offsetHeight;
  const room = innerWidth < 1000 ? 250 : Math.min(Math.max(innerHeight - rest - 6, 165), 290);
  host.style.setProperty("--row", `${Math.floor(room)}px`);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const host = parentElement.querySelector(".ec-host");
  host.send = (handle, text) => setTriggerValue("threshold", { handle, text });
  host.open = (cell) => setTriggerValue("cell", cell);
  if (host.signature !== data.signature) {
    if (!host.signature) new ResizeObserver(() => requestAnimationFrame(() => fit(host))).observe(host.closest("[data-testid=stMainBlockContainer]"));
    host.signature = data.signature;
    for (const area of host.querySelectorAll(".js-plotly-plot")) Plotly.purge(area);
    host.innerHTML = data.markup; // from an autoescaping template
    for (const cell of host.querySelectorAll("[data-cell]")) {
      const button = Object.assign(document.createElement("button"), { className: "ec-open", title: "Read these rows" });
      button.append(...cell.childNodes);
      button.addEventListener("click", () => host.open(cell.dataset.cell));
      cell.append(button);
    }
    host.panel = mountPanel(host, JSON.parse(data.stops), (handle, text) => host.send(handle, text));
    window.evalcoreShell.plotly().then(() => host.panel.draw());
  }
  host.panel.choose(data.chosen, data.echo);
  fit(host);
}
