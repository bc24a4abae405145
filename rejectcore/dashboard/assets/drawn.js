// The last element of every run. It tells the sliders which move the page now shows.
export default function ({ data }) {
  window.dispatchEvent(new CustomEvent("rejectcore:drawn", { detail: data.move }));
}
