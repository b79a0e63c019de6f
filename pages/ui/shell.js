// What every page needs of the browser: the tab's ticket, and that what was typed counts.
const TICKET = "evalcore ticket", OPEN = "evalcore open";

function start(markup) {
  const app = document.querySelector(markup.app);
  // Only a duplicated tab starts with the mark of an open one.
  const shell = { copy: sessionStorage.getItem(OPEN) !== null && !document.wasDiscarded, sentAt: null };
  sessionStorage.setItem(OPEN, "");
  addEventListener("pageshow", () => sessionStorage.setItem(OPEN, ""));
  addEventListener("pagehide", () => sessionStorage.removeItem(OPEN));
  // Labels that were typed in would go with the tab.
  addEventListener("beforeunload", (event) => { if (shell.unsaved) event.preventDefault(); });

  let loading;
  shell.plotly = () => (loading ??= new Promise((onload) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "evalcore-plotly.js", onload }));
  }));
  offerTakeAway(shell.plotly);

  // Leaving a box sends its text. A tap elsewhere would overtake that, so it waits for the answer.
  const isBox = (element) => element.matches(markup.boxes);
  const sending = () => { [shell.sentAt, shell.sentIn] = [Date.now(), shell.run]; };
  const running = () => app.getAttribute(markup.scriptState) !== "notRunning";
  // Text that ended up as it was starts no run, so the wait for one is short.
  const waiting = () => Date.now() - shell.sentAt < (running() ? 20000 : shell.run === shell.sentIn ? 1500 : 0);
  let edited = null;
  const leave = ({ target }) => {
    if (target === edited) sending();
    edited = null;
  };
  // The second click of a double click would land on whatever the first one put in that place.
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button:not(.js-plotly-plot *, [aria-label*=crement])")) event.stopImmediatePropagation();
  }, true);
  addEventListener("ec-sending", sending);
  addEventListener("input", ({ target }) => { if (isBox(target)) edited = target; }, true);
  addEventListener("focusout", leave, true);
  addEventListener("click", async (event) => {
    const control = event.target.closest("a, button:not(.ec-panel *, .ec-take *, [role=combobox] ~ *), [role=tab], [role=radio], summary");
    if (!event.isTrusted || !control || !waiting()) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    while (waiting()) await new Promise((resume) => setTimeout(resume, 30));
    shell.sentAt = null;
    const twin = [...document.querySelectorAll(control.tagName)].find((other) => other.textContent === control.textContent);
    (control.isConnected ? control : twin)?.click();
  }, true);

  addEventListener("keydown", (event) => {
    const box = event.target, way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Enter" && box.tagName === "INPUT") leave(event);
    const least = box.closest("[class*=st-key-steps-]")?.className.match(/st-key-steps-(\d)/);
    if (!way || !least || !/^\d*\.?\d*$/.test(box.value)) return;
    event.preventDefault();
    const decimals = Math.min(Math.max(Number(least[1]), box.value.split(".")[1]?.length ?? 0), 12);
    const next = Math.max(Number(box.value) + way * 10 ** -decimals, 0).toFixed(decimals);
    // React sees a new value only through the native setter.
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, next.replace(/^([1-9]\d{0,2}\.\d{3})$/, "$10"));
    box.dispatchEvent(new Event("input", { bubbles: true }));
    clearTimeout(shell.stepping);
    shell.stepping = setTimeout(() => box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true })), 300);
  }, true);

  shell.reveal = async (key) => {
    do await new Promise((resume) => setTimeout(resume, 100)); while (running());
    document.querySelector(`.st-key-${key}`)?.scrollIntoView({ behavior: "smooth" });
  };

  // After a lost connection Streamlit may have started anew, and must hear of this tab at once.
  new MutationObserver(() => app.getAttribute(markup.connectionState) === "CONNECTED" && shell.introduce(Date.now()))
    .observe(app, { attributeFilter: [markup.connectionState] });
  return shell;
}

export default function ({ data, setStateValue }) {
  const shell = (window.evalcoreShell ??= start(data.markup));
  shell.introduce = (asked) => setStateValue("tab", { ticket: sessionStorage.getItem(TICKET), copy: shell.copy, asked });
  shell.unsaved = data.unsaved;
  if (shell.run === data.run) return;
  if (shell.run !== shell.sentIn) shell.sentAt = null;
  shell.run = data.run;
  // Plotly takes a second to load, so that is done while a person checks their columns.
  if (data.has_data) shell.preloading ??= setTimeout(async () => {
    await shell.plotly();
    const scratch = document.createElement("div"); // a first drawing takes several times as long
    Plotly.purge(await Plotly.newPlot(scratch, [{ y: [0, 1], mode: "lines+markers+text", text: ["", "1"] }], { width: 300, height: 300 }));
  }, 200);
  if (data.scroll) shell.reveal(data.scroll);
  if (data.ticket) sessionStorage.setItem(TICKET, data.ticket);
  if (data.ticket) shell.copy = false;
  else shell.introduce(data.run);
}
