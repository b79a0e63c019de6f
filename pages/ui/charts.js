// Figures side by side, each under its title.
const element = (tag, className, textContent = "") => Object.assign(document.createElement(tag), { className, textContent });

async function draw(host) {
  await window.evalcoreShell.plotly();
  const { color, fontFamily: family } = getComputedStyle(host), { charts, config, clickable } = host.content;
  const areas = [...host.querySelectorAll(".ec-chart")], widths = areas.map((area) => area.clientWidth);
  const look = `${color} ${widths}`;
  if (host.look === look || !widths[0]) return;
  host.look = look;
  areas.forEach((area, i) => {
    const isNew = !area.layout, modebar = { bgcolor: "transparent", color: "#8a94a0", activecolor: color };
    const layout = { ...(area.layout ?? charts[i].layout), width: widths[i], font: { color, family, size: 12 }, modebar };
    Plotly.react(area, charts[i].data, layout, { ...config, responsive: false });
    if (isNew && clickable) area.on("plotly_click", ({ points: [{ x, y }] }) => host.send([x, y]));
  });
}

function fill(host) {
  for (const area of host.querySelectorAll(".js-plotly-plot")) Plotly.purge(area);
  host.look = null;
  host.replaceChildren(...host.content.charts.map(({ title, layout }) => {
    const [figure, heading, area] = [element("figure", ""), element("h3", "ec-heading", title), element("div", "ec-chart")];
    heading.append(" ", element("small", "ec-scope", host.content.scope));
    area.style.height = `${layout.height}px`;
    figure.ariaLabel = title;
    figure.append(heading, area);
    return figure;
  }));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const host = parentElement.querySelector(".ec-charts");
  host.send = (point) => setTriggerValue("point", point);
  if (!host.shown) {
    new ResizeObserver(() => {
      if (host.isConnected) draw(host);
      else for (const area of host.querySelectorAll(".js-plotly-plot")) Plotly.purge(area);
    }).observe(host);
  }
  if (host.shown !== data) {
    [host.shown, host.content] = [data, JSON.parse(data)];
    fill(host);
  }
  draw(host);
}
