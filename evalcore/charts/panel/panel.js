// The live panel, for the dashboard and the offline report alike. It only looks stops up.
// With `commit`, thresholds go to Python. Without it, the chosen stop is a record to return to.
function mountPanel(host, columns, commit) {
  const root = host.querySelector(".ec-panel");
  const one = (selector) => root.querySelector(selector);
  const all = (selector) => [...root.querySelectorAll(selector)];
  const [slider, box, back] = [one(".ec-slider"), one(".ec-box"), one(".ec-back")];
  const [fields, areas] = [all("[data-field]"), all(".ec-area")];
  const fixed = columns.threshold.map((_, i) =>
    Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column[i]])));
  const rightFlagsMore = root.classList.contains("ec-falling");
  const percent = (share) => `${100 * share}%`;
  const valueOf = (text) => Number(text.trim().replace(",", ".").replace("inf", "Infinity"));
  let stops = fixed, chosen, shown, dragging = false, pending = null;

  function show(stop, moveHandle = true) {
    shown = stop;
    const place = stop[root.dataset.scale];
    for (const field of fields) {
      const text = stop[field.dataset.field] ?? "";
      if (field.textContent !== text) field.textContent = text;
    }
    for (const area of areas) {
      const [x, y] = [stop[`${area.dataset.plot}_x`], stop[`${area.dataset.plot}_y`]];
      const mark = area.lastElementChild;
      mark.hidden = x === null || y === null;
      mark.style.transform = `translate(${percent(x)}, ${percent(1 - y)})`;
      mark.dataset.side = `${x > 0.5 ? "left" : "right"}-${y < 0.2 ? "up" : "down"}`;
    }
    one(".ec-track").style.setProperty("--at", percent(place));
    if (moveHandle) slider.value = place;
    slider.setAttribute("aria-valuetext", `${stop.threshold}. ${one(".ec-sentence").textContent}`);
    box.value = stop.threshold;
    back.hidden = Boolean(commit) || stop === chosen;
  }

  function drawScale() {
    const scale = root.dataset.scale;
    for (const button of all("button[data-scale]")) {
      button.setAttribute("aria-pressed", button.dataset.scale === scale);
    }
    one(".ec-allowed").replaceChildren(...chosen.allowed[scale].map(([from, to]) => {
      const run = document.createElement("i");
      Object.assign(run.style, { left: percent(from), width: percent(to - from) });
      return run;
    }));
    one(".ec-recorded").hidden = Boolean(commit);
    one(".ec-recorded").style.left = percent(chosen[scale]);
  }

  // On a tie the chosen stop wins, and then the earliest, which is an observed score.
  function nearest(distance) {
    let [best, least] = [chosen, distance(chosen)];
    for (const stop of stops) {
      const gap = distance(stop);
      if (gap < least || Number.isNaN(least)) [best, least] = [stop, gap];
    }
    return best;
  }

  function settle(stop, wait = 0) {
    show(stop);
    clearTimeout(pending);
    pending = commit ? setTimeout(() => { pending = null; commit(stop.threshold); }, wait) : null;
  }

  function neighbour(stop, direction) {
    const beyond = stops.filter((other) => (other.rank - stop.rank) * direction > 0);
    const rank = (direction > 0 ? beyond[0] : beyond.at(-1))?.rank;
    return stops.find((other) => other.rank === rank) ?? stop;
  }

  slider.addEventListener("pointerdown", () => { dragging = true; });
  slider.addEventListener("input", () => {
    const [scale, place] = [root.dataset.scale, Number(slider.value)];
    // Several stops share each end, and the end itself should mean nobody or everybody.
    const end = (place === 1) !== rightFlagsMore ? stops[0] : stops.at(-1);
    show(place === 0 || place === 1 ? end : nearest((stop) => Math.abs(stop[scale] - place)), false);
  });
  slider.addEventListener("change", () => { dragging = false; settle(shown); });
  for (const end of ["pointerup", "pointercancel"]) slider.addEventListener(end, () => { dragging = false; });
  slider.addEventListener("keydown", (event) => {
    const right = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 20, PageDown: -20 }[event.key];
    if (!right) return;
    event.preventDefault();
    let stop = shown;
    for (let i = 0; i < Math.abs(right); i++) stop = neighbour(stop, rightFlagsMore ? right : -right);
    settle(stop, 250);
  });
  box.addEventListener("change", () => {
    if (commit) return commit(box.value);
    const typed = box.value.trim() ? valueOf(box.value) : NaN;
    const same = stops.find((stop) => stop.threshold === box.value.trim());
    show(same ?? (Number.isNaN(typed) ? shown : nearest((stop) => Math.abs(valueOf(stop.threshold) - typed))));
  });
  back.addEventListener("click", () => { show(chosen); slider.focus(); });
  for (const button of all("button[data-scale]")) {
    button.addEventListener("click", () => { root.dataset.scale = button.dataset.scale; drawScale(); show(shown); });
  }
  for (const area of areas) {
    area.addEventListener("click", (event) => {
      const frame = area.getBoundingClientRect(), name = area.dataset.plot;
      settle(nearest((stop) => Math.hypot(
        frame.left + (stop[`${name}_x`] ?? NaN) * frame.width - event.clientX,
        frame.bottom - (stop[`${name}_y`] ?? NaN) * frame.height - event.clientY)));
    });
  }
  if (!commit) window.addEventListener("beforeprint", () => show(chosen));

  return function choose(stop) {
    const typing = document.activeElement === box && shown && box.value !== shown.threshold && stop.echo === chosen.echo;
    chosen = stop;
    stops = fixed.filter((other) => other.threshold !== stop.threshold);
    const before = stops.findIndex((other) => other.rank > stop.rank);
    stops.splice(before < 0 ? stops.length : stop.threshold === "none" ? 0 : before, 0, stop);
    drawScale();
    if (!dragging && pending === null && !typing) show(stop);
  };
}
