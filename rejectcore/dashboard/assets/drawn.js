// The last element of every run. It tells the sliders which moves the page now shows, and mirrors
// the workspace in the address. Streamlit's own query parameters would add a visit to the history
// for every change, which traps the Back button.
export default function ({ data, setTriggerValue }) {
  const page = (window.rejectcorePage ??= listenForClicks());
  page.ask = (words) => setTriggerValue("ask", words);
  page.csvAddress = new URL(data.csv, document.baseURI);
  if (data.synced === page.syncing?.mark) page.syncing.done();
  // Streamlit would keep the last page's scroll position.
  if (page.view !== undefined && page.view !== data.view) {
    document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  }
  page.view = data.view;

  window.dispatchEvent(new CustomEvent("rejectcore:drawn", { detail: data.moves }));
  const address = new URL(location);
  for (const [name, texts] of Object.entries(data.query)) {
    if (typeof texts === "string") address.searchParams.set(name, texts);
    else {
      address.searchParams.delete(name);
      for (const text of texts ?? []) address.searchParams.append(name, text);
    }
  }
  if (address.href !== location.href) history.replaceState(history.state, "", address);
}
