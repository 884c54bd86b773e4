// The browser's side of a widget. It shows what Python sends and reports what the user does; it computes nothing.

const REACH = 12; // pixels within which the pointer takes hold of a point
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const STEPPERS = { n: 1, PageDown: 1, p: -1, PageUp: -1 };

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Writing a property that has not changed would move the caret, or make the page lay itself out again.
function update(target, properties) {
  for (const [name, value] of Object.entries(properties)) if (target[name] !== value) target[name] = value;
}

function fillMenu(select, options) {
  const listed = JSON.stringify(options);
  if (select.dataset.listed === listed) return;
  select.dataset.listed = listed;
  select.replaceChildren(...options.map(([value, words]) => new Option(words, value)));
}

/** Events go out one at a time. While one is unanswered, a newer event replaces a waiting one of the same topic. */
class Outbox {
  waiting = [];
  sent = null;

  constructor(model, onLate) {
    Object.assign(this, { model, onLate });
  }

  post(event, topic = null) {
    if (topic && this.waiting.at(-1)?.topic === topic) this.waiting.pop();
    this.waiting.push({ event, topic });
    this.flush();
  }

  has(test) {
    return [this.sent, ...this.waiting].some((item) => item && test(item.event));
  }

  flush() {
    if (this.sent || !this.waiting.length) return;
    this.sent = this.waiting.shift();
    this.sent.event.id = Math.random().toString(36);
    if (this.sent.event.do !== "rest") this.timer = setTimeout(this.onLate, 2500);
    this.model.send(this.sent.event);
  }

  settle(id) {
    if (this.sent?.event.id !== id) return;
    clearTimeout(this.timer);
    this.sent = null;
  }
}

/** For each kind of control: its inputs, and a function that shows Python's state in them. */
const CONTROLS = {
  slider({ label }, enter) {
    const track = element("input", { type: "range", ariaLabel: label, oninput: () => enter(track.valueAsNumber) });
    const box = typedBox({ type: "text", ariaLabel: `${label}, value` }, enter);
    const show = (state) => {
      update(track, { max: String(state.stops - 1), valueAsNumber: state.stop, ariaValueText: state.text });
    };
    return { inputs: [track, box], show, showAtOnce: (state) => box.show(state.text, String(state.value)) };
  },
  number(_, enter) {
    const box = typedBox({ type: "number", min: 0 }, enter);
    return { inputs: [box], show: (state) => box.show(state.text) };
  },
  text({ rows }, enter) {
    const box = rows > 1 ? typedBox({ rows }, enter, "textarea") : typedBox({ type: "text" }, enter);
    return { inputs: [box], show: (state) => box.show(state.value) };
  },
  menu(_, enter) {
    const select = element("select", { onchange: () => enter(select.value) });
    const show = ({ options, value }) => {
      fillMenu(select, options);
      update(select, { value });
    };
    return { inputs: [select], show };
  },
  tick(_, enter) {
    const tick = element("input", { type: "checkbox", onchange: () => enter(tick.checked) });
    return { inputs: [tick], show: (state) => update(tick, { checked: state.value }) };
  },
};

/** A box whose text is the user's from the first key until it is entered, and otherwise Python's. */
function typedBox(properties, enter, tag = "input") {
  const box = element(tag, { spellcheck: false, ...properties });
  box.commit = () => {
    if (!box.isTyped) return;
    box.isTyped = false;
    enter(box.value);
  };
  box.show = (value, title = "") => box.isTyped || update(box, { value, title });
  box.oninput = () => (box.isTyped = true);
  box.onchange = box.onblur = box.commit;
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || (tag === "textarea" && !(event.shiftKey || event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    box.commit();
  };
  return box;
}

function controlPanel(model, outbox) {
  const sliders = element("div", { className: "sliders" });
  const bar = element("div", { className: "bar" });
  const parts = Object.entries(model.get("_controls")).map(([name, state]) => {
    const part = CONTROLS[state.kind](state, (entered) => outbox.post({ do: "set", name, entered }, name));
    const children = [element("span", {}, state.label), ...part.inputs];
    if (state.kind === "tick") children.reverse();
    const tag = state.kind === "slider" ? "div" : "label";
    (state.kind === "slider" ? sliders : bar).append(element(tag, { className: `control ${state.kind}` }, ...children));
    return { name, ...part };
  });
  const longest = Math.max(0, ...[...sliders.children].map((slider) => slider.firstChild.textContent.length));
  sliders.style.setProperty("--label-width", `${0.85 * longest}ch`);
  const button = (label) => element("button", { onclick: () => outbox.post({ do: "press", label }) }, label);
  bar.append(element("div", { className: "buttons" }, ...model.get("_buttons").map(button)));

  function show() {
    for (const { name, inputs, show, showAtOnce } of parts) {
      const state = model.get("_controls")[name];
      const isPending = (test) => outbox.has((event) => event.name === name && test(event.entered));
      if (!isPending(() => true)) show(state);
      if (!isPending((entered) => typeof entered === "string")) showAtOnce?.(state);
      for (const input of inputs) update(input, { disabled: !state.enabled });
    }
  }
  return { node: element("div", {}, sliders, bar), show };
}

/** The picture, in whose planes the pointer and the keys move, add and remove points. */
function stage(model, outbox) {
  const image = element("img", { className: "chalkproof-picture", alt: "The widget's plot", draggable: false });
  const ring = element("div", { className: "ring", hidden: true });
  const picture = element("div", { className: "stage" }, image, ring);
  const hint = element("span", { className: "hint", ariaLive: "polite" });
  const kinds = element("select");
  const adding = element("label", { className: "control" }, "add", kinds);
  const undo = element("button", { onclick: () => outbox.post({ do: "undo" }) }, "Undo");
  const tools = element("div", { className: "bar tools" }, hint, adding, undo);
  let chosen = null; // {plane, point, place}: what the ring marks
  let press = null; // the pointer's press, until its release
  let hits = 0; // how many clicks in a row have landed on a point
  let source = null;

  const planes = () => model.get("_planes");
  const holdsData = (plane) => planes()[plane].kinds.length > 0;
  const isRenumbering = () => outbox.has((event) => ["add", "remove", "undo", "use"].includes(event.do));
  const pick = (plane, point) => ({ plane, point, place: planes()[plane].places[point] });

  // Fractions of the picture, from its lower left corner, against a plane's own coordinates.
  const toFraction = ({ box, limits }, place) => place.map((v, k) => box[k] + (box[k + 2] * (v - limits[k])) / limits[k + 2]);
  const toShare = ({ box }, fraction) => fraction.map((v, k) => (v - box[k]) / box[k + 2]);
  const toPlace = (plane, fraction) =>
    toShare(plane, fraction).map((v, k) => plane.limits[k] + plane.limits[k + 2] * Math.min(1, Math.max(0, v)));

  function fractionAt({ clientX, clientY }) {
    const { left, bottom, width, height } = image.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height];
  }

  /** The plane under the pointer, with the nearest point within reach if there is one. */
  function target(event) {
    const fraction = fractionAt(event);
    const { width, height } = image;
    const plane = planes().findIndex((each) => toShare(each, fraction).every((v) => v >= -0.02 && v <= 1.02));
    if (plane < 0) return null;
    const distances = planes()[plane].places.map((place) => {
      const [x, y] = toFraction(planes()[plane], place);
      return Math.hypot((x - fraction[0]) * width, (y - fraction[1]) * height);
    });
    const nearest = Math.min(...distances);
    return nearest <= REACH || !holdsData(plane) ? pick(plane, distances.indexOf(nearest)) : { plane };
  }

  function mark(choice) {
    chosen = choice?.place ? choice : null;
    update(ring, { hidden: !chosen });
    if (chosen) {
      const [x, y] = toFraction(planes()[chosen.plane], chosen.place);
      Object.assign(ring.style, { left: `${100 * x}%`, top: `${100 - 100 * y}%` });
    }
    update(hint, { textContent: picture.matches(":focus-visible") ? keyHint() : pointerHint() });
  }

  function pointerHint() {
    const advice = ({ name, kinds }) =>
      kinds.length ? "Drag a point, click to add one, double-click to remove one." : `Drag ${name} on the contours.`;
    return planes().map(advice).join(" ");
  }

  function keyHint() {
    if (!chosen) return pointerHint();
    const { name, places, limits } = planes()[chosen.plane];
    const digits = (k) => Math.min(15, Math.max(3, 3 + Math.ceil(Math.log10(Math.abs(chosen.place[k]) / limits[k + 2]))));
    const where = chosen.place.map((v, k) => Number(v.toPrecision(digits(k)))).join(", ");
    const more = holdsData(chosen.plane) ? ", A adds a point, Delete removes it" : "";
    const what = holdsData(chosen.plane) ? `Point ${chosen.point + 1} of ${places.length}` : name;
    return `${what} at (${where}). Arrows move it, N and P choose another${more}.`;
  }

  function move(place, held) {
    mark({ ...chosen, place });
    outbox.post({ do: "move", ...chosen, held }, `move ${chosen.plane} ${chosen.point} ${press?.began}`);
  }

  const add = (plane, place) => outbox.post({ do: "add", plane, place, kind: kinds.selectedIndex });
  const remove = ({ plane, point }) => holdsData(plane) && outbox.post({ do: "remove", plane, point });

  picture.onpointerdown = (event) => {
    const found = event.button === 0 && !isRenumbering() && target(event);
    if (!found) return;
    press = { ...found, began: event.timeStamp, x: event.clientX, y: event.clientY, moved: false };
    picture.setPointerCapture(event.pointerId);
    mark(found);
  };
  picture.onpointermove = (event) => {
    if (!press) {
      const found = target(event);
      picture.style.cursor = !found ? "" : found.place ? "grab" : "crosshair";
      if (!picture.matches(":focus-visible") && !outbox.has((sent) => sent.do === "move")) mark(found);
      return;
    }
    press.moved ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > 2;
    if (press.moved && press.place) move(toPlace(planes()[press.plane], fractionAt(event)), true);
  };
  picture.onpointerup = picture.onpointercancel = (event) => {
    if (!press) return;
    const place = toPlace(planes()[press.plane], fractionAt(event));
    const isClick = !press.moved && event.type === "pointerup";
    if (press.moved && press.place) move(chosen.place, false);
    else if (isClick && !holdsData(press.plane)) move(place, false);
    else if (isClick && !press.place) add(press.plane, place);
    hits = press.place ? hits + 1 : 0;
    press = null;
  };
  picture.onpointerleave = () => press || picture.matches(":focus-visible") || mark(null);
  picture.ondblclick = (event) => {
    const found = target(event);
    // A double click on an empty place adds a point with its first half, which the second must not take away.
    if (found?.place && hits > 1 && !isRenumbering()) remove(found);
  };
  // A finger on a point drags it; anywhere else it scrolls the page.
  picture.addEventListener("touchmove", (event) => press?.place && event.preventDefault(), { passive: false });

  picture.onfocus = () => press || mark(picture.matches(":focus-visible") ? (chosen ?? pick(0, 0)) : chosen);
  picture.onblur = () => mark(null);
  picture.onkeydown = (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = event.ctrlKey || event.metaKey ? key === "z" && (() => undo.click()) : keyAction(key, event.shiftKey);
    if (!action || event.altKey) return;
    event.preventDefault();
    if (isRenumbering()) return;
    mark(chosen ?? pick(0, 0));
    action();
  };

  function keyAction(key, isFast) {
    const shifted = (shares) => chosen.place.map((v, k) => v + shares[k] * planes()[chosen.plane].limits[k + 2]);
    if (key in ARROWS) return () => move(shifted(ARROWS[key].map((sign) => sign * (isFast ? 0.1 : 0.01))), false);
    if (key in STEPPERS) return () => chooseNext(STEPPERS[key]);
    if (key === "Delete" || key === "Backspace") return () => remove(chosen);
    if (key === "a" || key === "Insert") return () => holdsData(chosen.plane) && add(chosen.plane, shifted([0.04, 0.04]));
    return null;
  }

  function chooseNext(step) {
    const all = planes().flatMap(({ places }, plane) => places.map((_, point) => [plane, point]));
    const now = all.findIndex(([plane, point]) => plane === chosen.plane && point === chosen.point);
    mark(pick(...all.at((now + step) % all.length)));
  }

  let known = planes();
  /** What the ring should mark now: the same point, or the one that was just added. */
  function follow() {
    const [before, now] = [known[chosen?.plane]?.places, planes()[chosen?.plane]?.places];
    known = planes();
    if (!now) return null;
    if (now.length <= before?.length) return pick(chosen.plane, Math.min(chosen.point, now.length - 1));
    return pick(chosen.plane, now.findIndex((place, point) => String(place) !== String(before?.[point])));
  }

  /** Resolves once the picture is ready to be seen. */
  async function show() {
    const names = planes().flatMap((plane) => plane.kinds);
    fillMenu(kinds, names.map((name) => [name, name]));
    update(adding, { hidden: names.length < 2 });
    update(undo, { disabled: !model.get("_editor").undoable, hidden: !names.length });
    update(tools, { hidden: !planes().length });
    update(picture, { hidden: !model.get("picture"), tabIndex: planes().length ? 0 : -1 });
    update(picture, { role: planes().length ? "application" : null, ariaLabel: planes().length ? "Movable points" : null });
    picture.style.maxWidth = `${model.get("_width")}px`;
    if (!press && !outbox.has((event) => event.do === "move")) mark(follow());
    if (source === model.get("picture") || picture.hidden) return;
    image.src = source = model.get("picture");
    await new Promise((resolve) => (image.onload = image.onerror = resolve));
  }
  return { node: element("div", {}, picture, tools), show };
}

/** The rows of formulas. Only a cell that has changed is written, and only one with LaTeX is typeset. */
function formulas(model) {
  const node = element("div", { className: "rows" });

  // The same two typesetters that ipywidgets' own HTMLMath looks for.
  function typeset(cell) {
    const typesetter = model.widget_manager._rendermime?.latexTypesetter;
    if (typesetter) typesetter.typeset(cell);
    else window.MathJax?.Hub?.Queue(["Typeset", window.MathJax.Hub, cell]);
  }

  function resize(parent, count, className) {
    while (parent.children.length > count) parent.lastChild.remove();
    while (parent.children.length < count) parent.append(element("div", { className }));
    return parent.children;
  }

  function show() {
    if (!node.isConnected) return; // MathJax measures the page's font
    const rows = model.get("_rows");
    [...resize(node, rows.length, "row")].forEach((row, i) => {
      [...resize(row, rows[i].length, "")].forEach((cell, j) => {
        if (cell.source === rows[i][j]) return;
        cell.innerHTML = cell.source = rows[i][j];
        if (cell.source.includes("\\(")) typeset(cell);
      });
    });
  }
  const watcher = new ResizeObserver(() => requestAnimationFrame(show));
  watcher.observe(node);
  return { node, show, stop: () => watcher.disconnect() };
}

function editor(model, outbox) {
  const boxes = model.get("_editor").boxes.map(({ name }, number) => {
    const area = element("textarea", { rows: 7, spellcheck: false });
    area.oninput = () => outbox.post({ do: "write", box: name, text: area.value }, `write ${name}`);
    if (number) area.placeholder = "If this is empty, every fourth training point is held out.";
    const heading = element("span");
    return { area, heading, node: element("label", {}, heading, area) };
  });
  const use = element("button", { onclick: () => outbox.post({ do: "use" }) }, "Use these points");
  const discard = element("button", { onclick: () => outbox.post({ do: "discard" }) }, "Discard this text");
  const note = element("span", { className: "words" }, "This text is not in use.");
  const refusal = element("div", { className: "message", role: "status" });
  const node = element(
    "details",
    { hidden: !boxes.length },
    element("summary", {}, "Edit the data"),
    element("div", { className: "boxes" }, ...boxes.map((box) => box.node)),
    element("div", { className: "bar" }, use, discard, note),
    refusal,
  );

  function show() {
    const state = model.get("_editor");
    for (const part of [discard, note]) update(part, { hidden: !state.drafted });
    update(refusal, { textContent: state.refusal });
    state.boxes.forEach(({ name, columns, text }, number) => {
      update(boxes[number].heading, { textContent: `${name}, one a line: ${columns.join(", ")}` });
      if (!outbox.has((event) => event.box === name)) update(boxes[number].area, { value: text });
    });
  }
  return { node, show };
}

function render({ model, el }) {
  const message = element("div", { className: "message", role: "status" });
  const waiting = element("div", { className: "waiting", role: "status" });
  const outbox = new Outbox(model, () => {
    waiting.textContent = "Waiting for Python. If the kernel was restarted or has stopped, run this cell again.";
  });
  const parts = [controlPanel(model, outbox), stage(model, outbox), formulas(model), editor(model, outbox)];
  const [controls, picture, rows, points] = parts.map((part) => part.node);
  const hider = element("style");
  const root = element("div", { className: "chalkproof-widget" }, hider, controls, picture, waiting, message, rows, points);
  // JupyterLab would take the arrows, Enter and the letters for its own shortcuts.
  root.onkeydown = (event) => {
    const isForJupyter = event.ctrlKey || event.metaKey || event.key === "Escape";
    if (event.defaultPrevented || !isForJupyter) event.stopPropagation();
  };
  el.append(root);

  // An answer never stands under a text that it is not about.
  function hideStaleAnswer() {
    const boxes = [...controls.querySelectorAll(".text :is(input, textarea)")];
    const isStale = boxes.some((box) => box.isTyped) || (boxes.length > 0 && outbox.has((event) => event.do === "set"));
    for (const part of [rows, message]) part.style.visibility = isStale ? "hidden" : "";
  }
  for (const type of ["input", "change"]) controls.addEventListener(type, hideStaleAnswer);

  async function show() {
    outbox.settle(model.get("_answered"));
    const text = model.get("message") === model.get("_editor").refusal ? "" : model.get("message");
    const still = model.get("_still");
    if (!outbox.sent) update(waiting, { textContent: "" });
    update(message, { textContent: text, className: text.includes("\n") ? "message lines" : "message" });
    update(hider, { textContent: still && `.${still}, .jp-OutputArea-child:has(.${still}) {display: none !important}` });
    hideStaleAnswer();
    await Promise.all(parts.map((part) => part.show()));
    outbox.flush();
  }

  // Once nothing moves, Python renews the picture that a saved notebook keeps.
  let rest;
  model.on("change:picture change:_controls", () => {
    clearTimeout(rest);
    rest = setTimeout(() => outbox.post({ do: "rest" }, "rest"), 700);
  });
  model.on("change", show);
  show();
  return () => {
    clearTimeout(rest);
    for (const part of parts) part.stop?.();
  };
}

export default { render };
