// The last element of every run. It tells the sliders which moves the page now shows, and mirrors
// the settings in the address. Streamlit's own query parameters would add a visit to the history
// for every change, which traps the Back button.
export default function ({ data }) {
  window.dispatchEvent(new CustomEvent("rejectcore:drawn", { detail: data.moves }));
  const address = new URL(location);
  for (const [name, text] of Object.entries(data.query)) {
    if (text === null) address.searchParams.delete(name);
    else address.searchParams.set(name, text);
  }
  if (address.href !== location.href) history.replaceState(history.state, "", address);
}
