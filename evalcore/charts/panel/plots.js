// The panel's Plotly curves. A click only zooms, so that it can't drop a goal.
function mountPlot(area, figure, config, stops, handles) {
  const [x, y] = ["x", "y"].map((axis) => (stop) => stop[`${figure.name}_${axis}`]);
  const label = (stop) => figure.label.replace(/\{(\w+)\}/g, (_, field) => stop[field]);
  const hover = (stop) => `Threshold ${stop.threshold}<br>${label(stop)}`;
  const { data, layout } = structuredClone(figure);
  const template = data.pop(), curve = data.at(-1), first = data.length;
  const points = stops.filter((stop) => x(stop) !== null && y(stop) !== null);
  if (curve.line.shape === "vh" && points.length) points.unshift({ ...points[0], [`${figure.name}_x`]: 0 });
  Object.assign(curve, { x: points.map(x), y: points.map(y), text: points.map(hover) });
  // Each threshold has an estimate of its own, and those may step back where a curve can't.
  for (const axis of figure.steady) curve[axis].forEach((value, i, all) => { all[i] = Math.max(value, all[i - 1] ?? 0); });
  for (let i = 0; i < handles; i++) data.push(structuredClone(template));
  layout.dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a finger scrolls
  let marked = [], labels = [], obstacles = null, drawn = false, timer;

  // In pixels from the frame's top left, by the axes as Plotly last drew them.
  const pixels = (across, up) => [area._fullLayout.xaxis.l2p(across), area._fullLayout.yaxis.l2p(up)];

  function describe() {
    const [xs, ys] = [layout.xaxis.range, layout.yaxis.range];
    marked.forEach((stop, i) => {
      const inside = (value, [low, high]) => value !== null && value >= low && value <= high;
      // Unless it is zoomed, the frame holds on to a mark that would leave it.
      const level = ys.join() === figure.layout.yaxis.range.join() && y(stop) !== null ? Math.min(Math.max(y(stop), ys[0]), ys[1]) : y(stop);
      const seen = inside(x(stop), xs) && inside(level, ys);
      Object.assign(data[first + i], { x: [seen ? x(stop) : null], y: [seen ? level : null], text: [label(stop)], hovertext: [hover(stop)] });
    });
    if (!area._fullLayout?.xaxis?.l2p) return;
    const frame = [area._fullLayout.xaxis._length, area._fullLayout.yaxis._length];
    obstacles ??= data.slice(0, first).flatMap((line) => pointsAlong(line.x.map((across, i) => pixels(across, line.y[i])), line.line.shape, frame)
      .map((point) => [...point, line === curve ? 30 : 1]));
    const marks = data.slice(first).map((mark) => ({ at: mark.x[0] === null ? null : pixels(mark.x[0], mark.y[0]), text: mark.text[0] }));
    labels = freePlaces(marks, obstacles, frame);
    labels.forEach((place, i) => { if (place) data[first + i].textposition = `${place.up ? "top" : "bottom"} ${place.left ? "left" : "right"}`; });
  }

  // A new mark, a new size and the script's arrival often come together, and one drawing serves all.
  let due = null;
  const draw = () => (due ??= new Promise(requestAnimationFrame).then(() => { due = null; return redraw(); }));

  async function redraw() {
    if (!window.Plotly || !area.clientWidth || !marked.length) return;
    const { color, fontFamily, backgroundColor: paper } = getComputedStyle(area.closest(".ec-panel"));
    describe();
    for (const mark of data.slice(first)) {
      mark.marker.color = mark.marker.line.color = color;
      mark.textfont = { color, size: 12, weight: 600, shadow: [-2, -1, 1, 2].map((d) => `${d}px 0 1px ${paper}, 0 ${d}px 1px ${paper}`).join() };
    }
    Object.assign(layout, {
      width: area.clientWidth, height: area.clientHeight, paper_bgcolor: paper, datarevision: Math.random(),
      font: { color, family: fontFamily, size: 11 }, modebar: { bgcolor: paper, color: "#8a94a0", activecolor: color },
    });
    const options = { ...config, responsive: false, modeBarButtons: [["zoomIn2d", "resetScale2d"]] };
    const fresh = !drawn;
    drawn = true;
    await Plotly.react(area, data, layout, options);
    obstacles = null; // the size or the zoom may have changed
    describe();
    slide();
    if (!fresh) return;
    area.on("plotly_relayout", () => { Object.assign(layout, area.layout); later(); });
  }

  function later() {
    clearTimeout(timer);
    timer = setTimeout(draw, 200);
  }

  // A redraw takes longer than a frame. So during a drag the marks that Plotly drew are moved along
  // its axes, and it redraws once the handle rests.
  function slide() {
    const traces = [...area.querySelectorAll(".scatterlayer > .trace")].slice(-handles);
    return data.slice(first).every((mark, i) => {
      const [dot, text] = [".point", ".textpoint text"].map((part) => traces[i]?.querySelector(part));
      if (traces[i]) traces[i].style.visibility = mark.x[0] === null ? "hidden" : "";
      if (mark.x[0] === null) return true;
      if (!dot || !text || !labels[i]) return false;
      const [left, top] = pixels(mark.x[0], mark.y[0]), { box } = labels[i];
      dot.setAttribute("transform", `translate(${left},${top})`);
      text.parentNode.removeAttribute("transform");
      for (const [name, value] of [["x", labels[i].left ? box.right : box.left], ["y", box.bottom - 3], ["text-anchor", labels[i].left ? "end" : "start"]]) text.setAttribute(name, value);
      text.textContent = text.dataset.unformatted = mark.text[0];
      return true;
    });
  }

  new ResizeObserver(() => {
    if (!area.isConnected) window.Plotly?.purge(area);
    else if (layout.width !== area.clientWidth || layout.height !== area.clientHeight) draw();
  }).observe(area);
  return {
    draw,
    mark(now) {
      marked = now;
      describe();
      if (drawn && slide()) later(); else draw();
    },
  };
}
