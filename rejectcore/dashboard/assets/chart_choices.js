// The first part of the chart's script: each chart's zoom and hidden traces, by its name. Plotly's
// own `uirevision` would lose them when a figure's range changes, or an error empties the page.
const choices = (window.rejectcoreChoices ??= new Map());

function choicesOf({ name, view }) {
  if (choices.get(name)?.view !== view) choices.set(name, { view, zoom: {}, visible: {} });
  return choices.get(name);
}

const legendEntry = (trace) => `entry ${trace.legendgroup ?? trace.name}`;

function withChoices({ data, layout }, { zoom, visible }) {
  for (const [axis, { type, range }] of Object.entries(zoom)) {
    const isLog = layout[axis]?.type === "log";
    if (isLog === (type === "log")) layout[axis] = { ...layout[axis], range: [...range], autorange: false };
  }
  for (const trace of data) trace.visible = visible[legendEntry(trace)] ?? trace.visible;
  return { data, layout };
}

function noteChoices(plot, chart) {
  plot.on("plotly_relayout", (changes) => {
    for (const axis of Object.keys(changes).flatMap((key) => key.match(/^[xy]axis\d*(?=\.range)/) ?? [])) {
      const { type, range } = plot.layout[axis];
      choicesOf(chart.data).zoom[axis] = { type, range: [...range] };
    }
  });
  plot.on("plotly_restyle", ([, changed]) => {
    for (const trace of changed.map((at) => plot.data[at])) {
      choicesOf(chart.data).visible[legendEntry(trace)] = trace.visible;
    }
  });
}
