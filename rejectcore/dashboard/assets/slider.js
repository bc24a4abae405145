// A range input that reports while it is held: to the page's preview if it has one, and otherwise
// by a rerun. One rerun is in flight at a time, so a fast drag never queues stale work.
const PATIENCE_MS = 2000;
const KEY_RELEASE_MS = 250;
const RELEASE_DELAY_MS = 150;
const sliders = new WeakMap();
// Each value that the page's last run does not hold. It is ahead until a rerun is asked for it.
const moves = (window.rejectcoreMoves ??= new Map());

export default function ({ data, parentElement, setStateValue }) {
  const input = parentElement.querySelector("input");
  if (!sliders.has(input)) sliders.set(input, connect(input, data.key));
  const slider = sliders.get(input);
  Object.assign(slider, { data, setStateValue });
  input.setAttribute("aria-label", data.label);
  if (!slider.busy()) slider.show();
  return slider.disconnect;
}

function connect(input, key) {
  // The number box is redrawn only on release, so until then this covers it.
  const readout = input.nextElementSibling;
  let held = false, pressed = false, moved = false, waiting = false, flying = null;
  let previewing = false, mayScroll = false, jumped = false, sent, timer, pauseTimer;
  const slider = { busy: () => held || moves.has(key) };
  const value = () => slider.stops[input.value];
  const isAhead = () => moves.get(key)?.isAhead;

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

  const rerun = () => {
    if (flying !== null) {
      waiting = true;
      return;
    }
    clearTimeout(timer);
    waiting = false;
    sent = value();
    moves.set(key, { value: sent, isAhead: false });
    flying = Math.random();
    timer = setTimeout(land, PATIENCE_MS);
    slider.setStateValue("move", { value: sent, held, id: flying });
  };
  const land = () => {
    clearTimeout(timer);
    flying = null;
    // A release redraws the whole page, so the last step gets to the screen first.
    if (waiting && !held && value() === sent) timer = setTimeout(rerun, RELEASE_DELAY_MS);
    else if (waiting) rerun();
    else rest();
  };
  const rest = () => {
    if (held || waiting || flying !== null || isAhead()) return;
    moves.delete(key);
    slider.show();
  };
  const onDrawn = (event) => event.detail[key] === flying && land();

  const step = async () => {
    moves.set(key, { value: value(), isAhead: true });
    const shown = window.rejectcorePreview?.show();
    if (previewing) return;
    previewing = shown !== undefined;
    const isShown = previewing && (await shown);
    previewing = false;
    if (isAhead() && !(isShown && held)) rerun();
  };
  const release = () => {
    clearTimeout(pauseTimer);
    held = false;
    // During a preview, `step` asks for the rerun once that is on screen.
    if (!previewing && (moved || isAhead())) rerun();
    moved = false;
    rest();
  };
  // Keys count as held until they pause.
  const releaseAfterPause = () => {
    clearTimeout(pauseTimer);
    if (!pressed) pauseTimer = setTimeout(release, KEY_RELEASE_MS);
  };
  const press = () => {
    clearTimeout(pauseTimer);
    pressed = true;
  };
  const lift = () => {
    if (jumped) move();
    pressed = mayScroll = false;
    release();
  };
  const move = () => {
    jumped = false;
    held = moved = true;
    paint(value());
    step();
    releaseAfterPause();
  };
  const scrolled = () => {
    jumped = false;
    lift();
  };

  input.onpointerdown = (event) => {
    press();
    held = true;
    mayScroll = event.pointerType === "touch";
  };
  input.onkeydown = press;
  input.onkeyup = () => {
    pressed = false;
    releaseAfterPause();
  };
  // The thumb jumps to a finger that may only be starting to scroll, so that first jump waits.
  input.oninput = () => {
    jumped = mayScroll;
    mayScroll = false;
    if (!jumped) move();
  };
  // What the user does next may take this slider off the page, so its value cannot wait.
  input.onblur = () => {
    lift();
    if (isAhead()) rerun();
  };

  const listeners = { "rejectcore:drawn": onDrawn, pointerup: lift, pointercancel: scrolled };
  for (const [name, listener] of Object.entries(listeners)) window.addEventListener(name, listener);
  slider.disconnect = () => {
    clearTimeout(timer);
    clearTimeout(pauseTimer);
    sliders.delete(input);
    moves.delete(key);
    for (const [name, listener] of Object.entries(listeners)) window.removeEventListener(name, listener);
  };
  return slider;
}
