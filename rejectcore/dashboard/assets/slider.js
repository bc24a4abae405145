// A range input over a list of values.
const sliders = new WeakMap();

export default function ({ data, parentElement, setStateValue }) {
  const input = parentElement.querySelector("input");
  if (!sliders.has(input)) sliders.set(input, connect(input, data.key));
  const slider = sliders.get(input);
  Object.assign(slider, { data, setStateValue });
  input.setAttribute("aria-label", data.label);
  input.previousElementSibling.textContent = data.caption;
  if (!slider.reporter.isBusy()) slider.show();
  return slider.disconnect;
}

function connect(input, key) {
  // The box is redrawn only on release, so until then this covers it.
  const readout = input.nextElementSibling;
  let mayScroll = false, jumped = false;

  const paint = (text) => {
    input.style.setProperty("--filled", `${(100 * input.value) / input.max}%`);
    input.setAttribute("aria-valuetext", text);
    readout.textContent = text;
    readout.hidden = !slider.reporter.isBusy() || Boolean(slider.data.caption);
  };
  const move = () => {
    jumped = false;
    slider.reporter.move();
    paint(slider.value());
    // A slider with a caption has its box elsewhere, in the matrix of costs.
    const box = slider.data.caption && document.querySelector(`.st-key-box-${key} input`);
    if (box) box.value = slider.value();
  };
  const slider = {
    value: () => slider.stops[input.value],
    show() {
      slider.stops = slider.data.stops;
      input.max = slider.stops.length - 1;
      input.value = slider.data.position;
      paint(slider.data.value);
    },
    beforeLift({ type }) {
      if (jumped && type !== "pointercancel") move();
      jumped = mayScroll = false;
    },
    disconnect() {
      sliders.delete(input);
      slider.reporter.disconnect();
    },
  };
  slider.reporter = reporter(input, key, slider);

  input.addEventListener("pointerdown", (event) => (mayScroll = event.pointerType === "touch"));
  // The thumb jumps to a finger that may only be starting to scroll, so that first jump waits.
  input.oninput = () => {
    jumped = mayScroll;
    mayScroll = false;
    if (!jumped) move();
  };
  return slider;
}
