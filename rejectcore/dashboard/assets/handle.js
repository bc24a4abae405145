// A threshold that can be dragged on a chart. It stands on the chart's line that has its name, so
// it follows whatever moves that line, and a zoom.
const STEPS_ACROSS = 200; // of an arrow key
const DRAG_FROM_PX = 3;
const handles = new WeakMap();

export default function ({ data, parentElement, setStateValue }) {
  const grip = parentElement.querySelector(".rc-handle");
  if (!handles.has(grip)) handles.set(grip, connect(grip, data));
  const handle = handles.get(grip);
  handle.setStateValue = setStateValue;
  grip.setAttribute("aria-label", data.label);
  grip.dataset.side = data.side;
  handle.follow();
  return handle.disconnect;
}

// The largest of 1, 2, 5, 10 and their like that is no larger than this.
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([5, 2, 1].find((digit) => digit * power <= size * (1 + 1e-9)) ?? 1);
}

const tidy = (number) => Number(number.toPrecision(12));

function connect(grip, { key, side, chart }) {
  let value, grabbed;
  const plot = () => document.querySelector(`.st-key-chart-${chart} .rc-chart`);
  const axis = () => plot()?._fullLayout?.xaxis;
  const line = (name) => plot()?.layout?.shapes?.find((shape) => shape.name === name);
  // How much the score changes over this share of the axis, around the handle. Plotly rounds its
  // pixels, so a step that was measured in them would vary from one press to the next.
  const stepOver = (share, around) => {
    const [start, end] = axis().range;
    return roundStep(Math.abs(axis().l2c(axis().c2l(around) + share * (end - start)) - around));
  };
  const limits = () => {
    const ends = [axis().p2c(0), axis().p2c(axis()._length)].map((end) => Number(end.toPrecision(4)));
    const other = grip.getAttribute("aria-label") !== "Threshold" && line(side === "lower" ? "upper" : "lower");
    if (other) ends[side === "lower" ? 1 : 0] = Math.min(Math.max(other.x0, ends[0]), ends[1]);
    return ends;
  };

  const place = (text) => {
    const { _offset: left, _length: width } = axis(), { _offset: top, _length: height } = plot()._fullLayout.yaxis;
    const [whole, own] = [plot(), grip.parentElement].map((each) => each.getBoundingClientRect());
    const across = Math.min(Math.max(axis().c2p(value) || 0, 0), width);
    grip.style.cssText = `left: ${whole.x - own.x + left + across}px; top: ${whole.y - own.y + top}px; height: ${height}px`;
    grip.hidden = false;
    grip.dataset.value = text;
    const [least, most] = limits();
    const values = { now: value, text, min: Math.min(least, value), max: Math.max(most, value) };
    for (const [name, each] of Object.entries(values)) grip.setAttribute(`aria-value${name}`, each);
  };
  const within = (wanted) => {
    const [least, most] = limits();
    return Math.min(Math.max(wanted, least), most);
  };
  const moveTo = (wanted) => {
    const next = within(tidy(wanted));
    if (!Number.isFinite(next) || next === value) return;
    value = next;
    place(value);
    handle.reporter.move();
  };

  const handle = {
    value: () => value,
    show() {
      if (!line(side) || !axis()) return void (grip.hidden = true);
      value = line(side).x0;
      place(line(side).visible ? Number(value.toPrecision(6)) : "beyond the scores");
    },
    follow: () => (handle.reporter.isBusy() ? axis() && place(value) : handle.show()),
    beforeLift() {
      grabbed = undefined;
      grip.removeAttribute("data-is-held");
    },
    disconnect() {
      handles.delete(grip);
      window.removeEventListener("rejectcore:plotted", handle.follow);
      handle.reporter.disconnect();
    },
  };
  handle.reporter = reporter(grip, key, handle);
  window.addEventListener("rejectcore:plotted", handle.follow);

  const onScreen = () => Math.min(Math.max(axis().c2p(value) || 0, 0), axis()._length);
  grip.onpointerdown = (event) => {
    grip.setPointerCapture(event.pointerId);
    grip.toggleAttribute("data-is-held", true);
    grabbed = { pointer: event.clientX, at: onScreen() };
  };
  grip.onpointermove = (event) => {
    if (!grabbed) return;
    const moved = event.clientX - grabbed.pointer;
    if (!(grabbed.isDragging ||= Math.abs(moved) >= DRAG_FROM_PX)) return;
    const wanted = axis().p2c(grabbed.at + moved), step = stepOver(1 / axis()._length, wanted);
    moveTo(Math.round(wanted / step) * step);
  };
  grip.onkeydown = (event) => {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 }[event.key];
    const end = { Home: 0, End: 1 }[event.key];
    if (steps === undefined && end === undefined) return;
    event.preventDefault();
    if (end !== undefined) return moveTo(limits()[end]);
    const from = within(value), step = stepOver(1 / STEPS_ACROSS, from);
    moveTo(((steps > 0 ? Math.floor : Math.ceil)(tidy(from / step)) + steps) * step);
  };
  return handle;
}
