// The first part of a slider's and a handle's script. Such a control reports while it is held: to
// the page's preview if it has one, and otherwise by a rerun. One rerun is in flight at a time, so
// a fast drag never queues stale work.
const PATIENCE_MS = 2000;
const KEY_RELEASE_MS = 250;
const RELEASE_DELAY_MS = 150;
// Each value that the page's last run does not hold. It is ahead until a rerun is asked for it.
const moves = (window.rejectcoreMoves ??= new Map());

// `control` has `value()`, `show()` for the page's own value, and `setStateValue`.
function reporter(element, key, control) {
  let held = false, pressed = false, moved = false, waiting = false, flying = null;
  let previewing = false, sent, timer, pauseTimer;
  const isAhead = () => moves.get(key)?.isAhead;

  const rerun = () => {
    if (flying !== null) {
      waiting = true;
      return;
    }
    clearTimeout(timer);
    waiting = false;
    sent = control.value();
    moves.set(key, { value: sent, isAhead: false });
    flying = Math.random();
    timer = setTimeout(land, PATIENCE_MS);
    control.setStateValue("move", { value: sent, held, id: flying });
  };
  const land = () => {
    clearTimeout(timer);
    flying = null;
    // A release redraws the whole page, so the last step gets to the screen first.
    if (waiting && !held && control.value() === sent) timer = setTimeout(rerun, RELEASE_DELAY_MS);
    else if (waiting) rerun();
    else rest();
  };
  const rest = () => {
    if (held || waiting || flying !== null || isAhead()) return;
    moves.delete(key);
    control.show();
  };
  const onDrawn = (event) => event.detail[key] === flying && land();

  const step = async () => {
    moves.set(key, { value: control.value(), isAhead: true });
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
  const lift = (event) => {
    control.beforeLift?.(event);
    pressed = false;
    release();
  };

  element.addEventListener("pointerdown", () => {
    press();
    held = true;
  });
  element.addEventListener("keydown", press);
  element.addEventListener("keyup", () => {
    pressed = false;
    releaseAfterPause();
  });
  // What the user does next may take this control off the page, so its value cannot wait.
  element.addEventListener("blur", (event) => {
    lift(event);
    if (isAhead()) rerun();
  });
  const listeners = { "rejectcore:drawn": onDrawn, pointerup: lift, pointercancel: lift };
  for (const [name, listener] of Object.entries(listeners)) window.addEventListener(name, listener);

  return {
    isBusy: () => held || moves.has(key),
    move() {
      held = moved = true;
      step();
      releaseAfterPause();
    },
    disconnect() {
      clearTimeout(timer);
      clearTimeout(pauseTimer);
      moves.delete(key);
      for (const [name, listener] of Object.entries(listeners)) window.removeEventListener(name, listener);
    },
  };
}
