// The last element of every run. It updates the parts that follow a slider, tells the sliders which
// move the page now shows, and mirrors the settings in the address. Streamlit's own query parameters
// would add a visit to the history for every change, which traps the Back button.
export default function ({ data }) {
  for (const [key, markup] of Object.entries(data.html ?? {})) {
    const part = document.querySelector(`[data-live="${key}"]`);
    if (part) part.innerHTML = markup;
  }
  for (const [key, figure] of Object.entries(data.charts ?? {})) {
    document.querySelector(`.st-key-chart-${key} .rc-chart`)?.dispatchEvent(new CustomEvent("figure", { detail: figure }));
  }
  window.dispatchEvent(new CustomEvent("rejectcore:drawn", { detail: data.move }));
  const address = new URL(location);
  for (const [name, text] of Object.entries(data.query ?? {})) {
    if (text === null) address.searchParams.delete(name);
    else address.searchParams.set(name, text);
  }
  if (address.href !== location.href) history.replaceState(history.state, "", address);
}
