// A range input that reports while it is held. One value is in flight at a time: the next waits
// until the page has finished drawing the last, so a fast drag never queues stale work.
const PATIENCE_MS = 2000;
const KEY_RELEASE_MS = 250;
const RELEASE_DELAY_MS = 150;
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
  // The number box is redrawn only on release, so until then this covers it.
  const readout = input.nextElementSibling;
  let held = false, byPointer = false, moved = false, waiting = false, flying = null, sent, timer, keyTimer;
  const slider = { busy: () => held || waiting || flying !== null };

  const paint = (text) => {
    input.style.setProperty("--filled", `${(100 * input.value) / input.max}%`);
    input.setAttribute("aria-valuetext", text);
    readout.textContent = text;
    readout.hidden = !slider.busy();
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
    clearTimeout(timer);
    waiting = false;
    sent = slider.stops[input.value];
    flying = Math.random();
    timer = setTimeout(land, PATIENCE_MS);
    slider.setStateValue("move", { value: sent, held, id: flying });
  };
  const land = () => {
    clearTimeout(timer);
    flying = null;
    // A release redraws the whole page, so the last step gets to the screen first.
    if (waiting && !held && slider.stops[input.value] === sent) timer = setTimeout(send, RELEASE_DELAY_MS);
    else if (waiting) send();
    else if (!held) slider.show();
  };
  const onDrawn = (event) => flying !== null && event.detail === flying && land();

  const release = () => {
    if (!held) return;
    held = byPointer = false;
    if (moved) send();
    moved = false;
  };
  input.onpointerdown = () => {
    held = byPointer = true;
  };
  input.oninput = () => {
    held = moved = true;
    paint(slider.stops[input.value]);
    send();
    // Keys count as held until they pause.
    clearTimeout(keyTimer);
    if (!byPointer) keyTimer = setTimeout(() => byPointer || release(), KEY_RELEASE_MS);
  };
  const listeners = { "rejectcore:drawn": onDrawn, pointerup: release, pointercancel: release };
  for (const [name, listener] of Object.entries(listeners)) window.addEventListener(name, listener);
  slider.disconnect = () => {
    clearTimeout(timer);
    clearTimeout(keyTimer);
    sliders.delete(input);
    for (const [name, listener] of Object.entries(listeners)) window.removeEventListener(name, listener);
  };
  return slider;
}
