for (const place of document.querySelectorAll(".chart")) {
  const {data, layout} = JSON.parse(place.dataset.figure);
  // On a phone, a legend beside the plot would take half of its width.
  if (place.clientWidth < 420 && layout.legend?.x > 1) layout.legend = {traceorder: "normal"};
  // Dragging would trap a reader who scrolls by touch.
  Plotly.newPlot(place, data, {...layout, dragmode: false, font: {size: 12}}, chartConfig);
}
