// A range input that reports while it is held. One value is in flight at a time: the next waits
// until the page has finished drawing the last, so a fast drag never queues stale work.
const PATIENCE_MS = 2000;
const sliders = new WeakMap();

export default function ({ data, parentElement, setStateValue }) {
  const input = parentElement.querySelector("input");
  if (!sliders.has(input)) sliders.set(input, connect(input));
  const slider = sliders.get(input);
  Object.assign(slider, { data, setStateValue });
  input.setAttribute("aria-label", data.label);
  if (!slider.busy()) slider.show();
  return slider.disconnect;
}

function connect(input) {
  let held = false, waiting = false, flying = null, timer;
  const slider = { busy: () => held || waiting || flying !== null };

  const paint = (text) => {
    input.style.setProperty("--filled", `${(100 * input.value) / input.max}%`);
    input.setAttribute("aria-valuetext", text);
  };
  slider.show = () => {
    slider.stops = slider.data.stops;
    input.max = slider.stops.length - 1;
    input.value = slider.data.position;
    paint(slider.data.value);
  };

  const send = () => {
    if (flying !== null) {
      waiting = true;
      return;
    }
    waiting = false;
    flying = Math.random();
    timer = setTimeout(land, PATIENCE_MS);
    slider.setStateValue("move", { value: slider.stops[input.value], held, id: flying });
  };
  const land = () => {
    clearTimeout(timer);
    flying = null;
    if (waiting) send();
    else if (!held) slider.show();
  };
  const onDrawn = (event) => event.detail === flying && land();

  let moved = false;
  const release = () => {
    if (!held) return;
    held = false;
    if (moved) send();
  };
  input.onpointerdown = () => {
    held = true;
    moved = false;
  };
  input.oninput = () => {
    moved = true;
    paint(slider.stops[input.value]);
    send();
  };
  const listeners = { "rejectcore:drawn": onDrawn, pointerup: release, pointercancel: release };
  for (const [name, listener] of Object.entries(listeners)) window.addEventListener(name, listener);
  slider.disconnect = () => {
    clearTimeout(timer);
    sliders.delete(input);
    for (const [name, listener] of Object.entries(listeners)) window.removeEventListener(name, listener);
  };
  return slider;
}
