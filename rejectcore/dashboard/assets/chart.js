// A Plotly chart that is updated in place, so it neither flickers nor loses its zoom.
const OFF_SCREEN_DELAY_MS = 600;
const IN_VIEW = 0.3;
// A tall chart shrinks to the window, less what stands above it, but never below the least.
const TALL_PX = 500, ABOVE_PX = 400, LEAST_TALL_PX = 362;
const charts = new WeakMap();
// There a swipe must scroll the page, so a chart zooms only once its button is pressed.
const isTouch = () => matchMedia("(pointer: coarse)").matches;

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".rc-chart");
  if (!charts.has(plot)) charts.set(plot, connect(plot));
  const chart = charts.get(plot);
  Object.assign(chart, { data, setTriggerValue });
  if (!window.rejectcorePreview?.isAhead()) chart.preview = undefined;
  plot.dataset.part = data.name;
  if (!plot.layout) plot.style.minHeight = `${heightFor(data.height, plot.clientWidth)}px`;
  plot.setAttribute("aria-label", data.description);
  chart.schedule();
  return chart.disconnect;
}

function heightFor(height, width) {
  if (height < TALL_PX) return height;
  return Math.max(Math.min(height, innerHeight - ABOVE_PX, width + 40), LEAST_TALL_PX);
}

const announce = () => window.dispatchEvent(new CustomEvent("rejectcore:plotted"));

function loadPlotly(path) {
  window.rejectcorePlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(path, document.baseURI);
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return window.rejectcorePlotly;
}

// The first chart is drawn at once, and each further one after the browser has shown the last.
// One that is `slow` lets the words that came with it be shown first.
function inTurn(plot, draw, slow) {
  const queue = (window.rejectcoreQueue ??= { waiting: new Map(), busy: false });
  queue.waiting.set(plot, draw);
  const next = () => {
    const [first] = queue.waiting;
    queue.busy = first !== undefined;
    if (!queue.busy) return;
    queue.waiting.delete(first[0]);
    first[1]();
    afterPaint();
  };
  const afterPaint = () => {
    queue.busy = true;
    if (document.hidden) setTimeout(next);
    else requestAnimationFrame(() => setTimeout(next));
  };
  if (!queue.busy) (slow ? afterPaint : next)();
}

function connect(plot) {
  let Plotly, drawn, timer, visible = true;
  const chart = {};
  // Marked for the style sheet, where `:has` would have every redraw restyle the chart's ancestors.
  const holder = plot.closest('[class*="st-key-chart-"]');

  const latest = () => chart.preview ?? chart.data.figure;
  const themed = () => {
    const ink = getComputedStyle(plot).getPropertyValue("--st-text-color").trim();
    return latest().replaceAll(`"${chart.data.ink}"`, JSON.stringify(ink || chart.data.ink));
  };
  const download = (format) => ({
    name: format,
    title: `Download as ${format.toUpperCase()}`,
    icon: format === "png" ? Plotly.Icons.camera : Plotly.Icons.disk,
    click: () => {
      const figure = withChoices(JSON.parse(latest()), choicesOf(chart.data));
      savePicture(Plotly, figure, chart.data, format);
    },
  });

  const redraw = () => {
    drawn = allButShapes = null;
    chart.schedule();
  };
  const unzoom = () => {
    choicesOf(chart.data).zoom = {};
    if (isTouch()) plot.layout.dragmode = false;
    redraw();
  };

  let config, room, traceTexts = [], allButShapes;
  const draw = async () => {
    Plotly ??= await loadPlotly(chart.data.plotly);
    const figure = themed();
    if (!plot.isConnected || !plot.clientWidth || chart.data.view + figure === drawn) return;
    const first = drawn === undefined;
    holder.toggleAttribute("data-holds-chart", true);
    drawn = chart.data.view + figure;
    const reset = { name: "reset", title: "Reset axes", icon: Plotly.Icons.home, click: unzoom };
    config ??= {
      ...chart.data.config,
      responsive: false,
      doubleClick: false, // Plotly would go back to the ranges of the first figure
      modeBarButtons: [[download("png"), download("svg")], ["zoom2d", "pan2d", reset]],
    };
    const { data: fresh, layout } = withChoices(JSON.parse(figure), choicesOf(chart.data));
    // Plotly compares arrays by identity, and skips most of its work if none is new.
    const texts = fresh.map((trace) => JSON.stringify(trace));
    const data = fresh.map((trace, at) => {
      const isSame = texts[at] === traceTexts[at] && trace.visible === plot.data[at].visible;
      return isSame ? plot.data[at] : trace;
    });
    traceTexts = texts;
    const width = plot.clientWidth;
    const size = { width, height: Math.min(heightFor(chart.data.height, width), squareHeight(layout, width) ?? Infinity) };
    const occasion = JSON.stringify([size, chart.data.view]);
    if (room?.occasion !== occasion) room = { occasion };
    // Where a step moves only the shapes, this takes a sixth of the time.
    const before = allButShapes;
    allButShapes = texts + JSON.stringify([{ ...layout, shapes: null }, occasion]);
    if (chart.preview && allButShapes === before) return Plotly.relayout(plot, { shapes: layout.shapes }).then(announce);
    const modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8A8F98", activecolor: "#8A8F98" };
    const dragmode = plot.layout?.dragmode ?? (isTouch() ? false : layout.dragmode);
    await drawWithRoom(Plotly, plot, data, { ...layout, ...size, modebar, dragmode }, config, room);
    announce();
    if (!first) return;
    plot.on("plotly_relayout", announce);
    plot.style.minHeight = "";
    noteChoices(plot, chart, redraw);
    plot.on("plotly_doubleclick", unzoom);
    if (chart.data.pickable) {
      plot.on("plotly_click", ({ points: [{ x, y, customdata }] }) =>
        chart.setTriggerValue("pick", { x, y, customdata }),
      );
    }
  };
  // Charts out of view wait for a pause, which leaves the time to those being watched.
  chart.schedule = () => {
    clearTimeout(timer);
    if (visible) inTurn(plot, draw, !drawn?.startsWith(chart.data.view));
    else timer = setTimeout(draw, OFF_SCREEN_DELAY_MS);
  };

  // Drawn at once, so that the charts and the answer change in the same frame.
  const onPreview = ({ detail: figure }) => {
    chart.preview = figure;
    draw();
  };
  plot.addEventListener("preview", onPreview);

  const sight = new IntersectionObserver((entries) => {
    visible = entries.at(-1).intersectionRatio >= IN_VIEW;
    if (visible) chart.schedule();
  }, { threshold: IN_VIEW });
  const resize = new ResizeObserver(() => {
    if (drawn === undefined) draw();
    else if (plot.clientWidth && plot.layout.width !== plot.clientWidth) redraw();
  });
  const onWindowResize = () => chart.data.height >= TALL_PX && drawn !== undefined && redraw();
  window.addEventListener("resize", onWindowResize);
  sight.observe(plot);
  resize.observe(plot);
  chart.disconnect = () => {
    clearTimeout(timer);
    plot.removeEventListener("preview", onPreview);
    window.removeEventListener("resize", onWindowResize);
    sight.disconnect();
    resize.disconnect();
    Plotly?.purge(plot);
    holder.removeAttribute("data-holds-chart");
    charts.delete(plot);
  };
  return chart;
}
