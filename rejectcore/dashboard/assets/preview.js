// Shows the page as it would be after the sliders' moves, without a rerun. One question is in
// flight at a time, so a fast drag never queues stale work.
const CHART_MARGIN_PX = 36; // holds a legend or an axis's title, and nothing that moves
const moves = (window.rejectcoreMoves ??= new Map()); // the sliders keep this

// Whether a slider has gone further than any rerun knows, so that what a rerun brings is stale.
const isAhead = () => [...moves.values()].some((move) => move.isAhead);

export default function ({ data }) {
  const preview = (window.rejectcorePreview ??= connect());
  preview.address = new URL(data.address, document.baseURI);
  if (isAhead()) preview.show(); // the run may have changed the data or another setting
  else showRerun();
  return preview.disconnect;
}

function partsInView() {
  const inView = (part) => {
    const { top, bottom, height } = part.getBoundingClientRect();
    const edge = part.matches(".rc-chart") ? CHART_MARGIN_PX : 0;
    return height > 0 && bottom > edge && top < innerHeight - edge;
  };
  return [...document.querySelectorAll("[data-part]")].filter(inView);
}

function showProblem(sentence) {
  const main = document.querySelector('[data-testid="stMain"]');
  main.classList.toggle("rc-has-problem", sentence !== undefined);
  document.querySelector(".rc-problem")?.remove();
  if (sentence === undefined) return;
  const alert = { className: "rc-problem", role: "alert", textContent: sentence };
  main.parentElement.append(Object.assign(document.createElement("p"), alert));
}

// What waits for the rerun fades meanwhile. A class would have the whole page styled anew.
const markAhead = (isOn) => document.querySelector('[data-testid="stMain"]').toggleAttribute("data-is-ahead", isOn);

function showRerun() {
  showProblem();
  markAhead(false);
}

const nextFrame = () => new Promise((done) => (document.hidden ? done() : requestAnimationFrame(done)));
const nextTask = () => new Promise((done) => setTimeout(done));

function connect() {
  const preview = { isAhead }, texts = new Map();
  let showing, isOutdated;

  const ask = async () => {
    const values = Object.fromEntries([...moves].map(([key, { value }]) => [key, value]));
    const body = JSON.stringify({ moves: values, parts: partsInView().map((part) => part.dataset.part) });
    const response = await fetch(preview.address, { method: "POST", body });
    return response.ok ? response.json() : null;
  };

  const put = (key, text) => {
    const part = document.querySelector(`[data-part="${key}"]`);
    if (part?.matches(".rc-chart")) part.dispatchEvent(new CustomEvent("preview", { detail: text }));
    else if (part) {
      part.innerHTML = text;
      texts.set(key, text);
      replaced.observe(part.parentElement, { childList: true });
    }
  };
  // A late rerun replaces a part with its stale text. This undoes that before it is painted.
  const replaced = new MutationObserver(() => {
    if (isAhead()) texts.forEach((text, key) => put(key, text));
    else texts.clear();
  });

  const catchUp = async () => {
    while (isOutdated) {
      isOutdated = false;
      const answer = await ask().catch(() => null);
      if (!isAhead()) break;
      if (answer === null) return false;
      showProblem(answer.problem);
      markAhead(true);
      for (const [key, text] of Object.entries(answer.parts)) put(key, text);
      // The server works on the next step while this one is painted. A rerun would delay the paint.
      await nextFrame();
      if (!isOutdated) await nextTask();
    }
    return true;
  };
  // Resolves once the latest moves are on screen, or to false if only a rerun can show them.
  preview.show = () => {
    isOutdated = true;
    return (showing ??= catchUp().finally(() => (showing = undefined)));
  };

  const scrolled = () => isAhead() && preview.show();
  window.addEventListener("scroll", scrolled, true);
  preview.disconnect = () => {
    window.removeEventListener("scroll", scrolled, true);
    replaced.disconnect();
    showRerun();
    delete window.rejectcorePreview;
  };
  return preview;
}
