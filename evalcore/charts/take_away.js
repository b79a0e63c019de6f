// Buttons that take a chart away as a picture, or a table as text. Nothing leaves the browser.
function offerTakeAway(plotly) {
  const INK = "#1c2530";

  async function picture(plot, format) {
    const holder = plot.closest("figure");
    const heading = holder?.querySelector("figcaption, h3");
    const own = heading?.querySelector(".ec-scope")?.textContent ?? "";
    const title = heading?.textContent.replace(own, "").trim() ?? "Chart";
    const scope = own || (plot.closest(".ec-panel")?.querySelector(".ec-scope")?.textContent ?? "");
    const { data, layout } = JSON.parse(JSON.stringify({ data: plot.data, layout: plot.layout }));
    const font = { color: INK, family: "Arial, sans-serif", size: 14 };
    // Marks and their labels are in the theme's ink, which may be white.
    const themed = getComputedStyle(plot).color;
    for (const trace of data) {
      if (trace.textfont) trace.textfont = { size: trace.textfont.size, color: INK };
      if (trace.marker?.color === themed) trace.marker = { ...trace.marker, color: INK, line: { color: INK } };
    }
    const height = Math.max(layout.height ?? 0, 520);
    const [text, subtitle] = [title, scope].map((words) => words.replace(/&/g, "&amp;").replace(/</g, "&lt;"));
    Object.assign(layout, { template: {}, font, paper_bgcolor: "#fff", plot_bgcolor: "#fff", width: 760, height,
      title: { text, subtitle: { text: subtitle }, x: 0.02, y: 0.97, yanchor: "top", font: { size: 18 } }, margin: { l: 70, r: 30, t: layout.xaxis?.side === "top" ? 120 : 70, b: 90 } });
    await plotly();
    const href = await Plotly.toImage({ data, layout }, { format, width: 760, height, scale: format === "png" ? 4 : 1 });
    Object.assign(document.createElement("a"), { href, download: `${title.replace(/[^\p{L}\d]+/gu, "-").toLowerCase()}.${format}` }).click();
  }

  async function copy(table, button) {
    const cell = (element) => {
      const [main, remark] = [element.firstChild?.textContent ?? "", element.querySelector("small")?.textContent ?? ""].map((part) => part.replace(/\s+/g, " ").trim());
      const text = main && remark && main !== remark ? `${main} (${remark})` : main || remark;
      // A spreadsheet would run it as a formula.
      return /^[=@+"-]/.test(text) && !/^[+-][\d.,]+%?$/.test(text) ? `'${text}` : text;
    };
    const rows = [...table.querySelectorAll("tr")].map((row) => [...row.children].map(cell).join("\t"));
    const text = [...rows, ...[...table.querySelectorAll("caption")].map(cell)].join("\n");
    const write = (event) => { event.clipboardData.setData("text/plain", text); event.preventDefault(); };
    document.addEventListener("copy", write, { once: true });
    document.execCommand("copy"); // the newer interface is absent on a team's plain-HTTP server
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  }

  function offer({ target }) {
    const host = target.closest?.(".js-plotly-plot, .ec-table");
    if (!host || host.querySelector(":scope > .ec-take")) return;
    const bar = Object.assign(document.createElement("div"), { className: "ec-take" });
    const actions = host.matches(".ec-table") ? { Copy: (button) => copy(host, button) }
      : { SVG: () => picture(host, "svg"), PNG: () => picture(host, "png") };
    for (const [label, act] of Object.entries(actions)) {
      const button = Object.assign(document.createElement("button"), { textContent: label, type: "button" });
      button.addEventListener("click", () => act(button));
      bar.append(button);
    }
    host.append(bar);
  }
  for (const type of ["pointerover", "focusin"]) addEventListener(type, offer);
}
