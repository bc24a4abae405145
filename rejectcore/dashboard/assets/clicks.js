// The first part of the script in `drawn.js`: clicks on the page's own HTML, and all that is copied.
// A box that was typed in counts once it is left, so a copy first waits for the run that has it.
const SYNC_PATIENCE_MS = 30_000;
const TOAST_MS = 2000;

function listenForClicks() {
  const page = { isTyped: false };
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isBehind = () =>
    page.isTyped || window.rejectcoreMoves?.size || !document.querySelector('[data-test-script-state="notRunning"]');

  const sync = () =>
    new Promise((done, fail) => {
      page.syncing = { mark: String(Math.random()), done };
      page.isTyped = false;
      page.ask(`sync ${page.syncing.mark}`);
      setTimeout(fail, SYNC_PATIENCE_MS);
    });
  const untilRunEnds = async () => {
    do await new Promise((done) => setTimeout(done, 30));
    while (!document.querySelector('[data-test-script-state="notRunning"]'));
  };
  // The element that stands in this one's place once the page has caught up.
  const latest = async (element, selector) => {
    if (!isBehind()) return element;
    const at = all(selector).indexOf(element);
    await sync();
    await untilRunEnds();
    return all(selector)[at] ?? Promise.reject(new Error("gone"));
  };

  const onClick = (event) => {
    const asking = event.target.closest("[data-ask]"), tool = event.target.closest("[data-table]");
    const code = event.target.closest('[data-testid="stCode"] button')?.closest('[data-testid="stCode"]');
    if (asking) page.ask(asking.dataset.ask);
    else if (tool) {
      const rows = latest(tool.closest(".rc-with-tools"), ".rc-with-tools").then(cellsOf);
      if (tool.dataset.table === "csv") saveCsv(rows, page.csvAddress);
      else copy({ "text/plain": rows.then(asText), "text/html": rows.then(asHtml) });
    } else if (code && isBehind()) {
      event.stopPropagation();
      const block = latest(code, '[data-testid="stCode"]');
      copy({ "text/plain": block.then((each) => each.querySelector("code").textContent) });
    }
  };
  document.addEventListener("click", onClick, true);
  document.addEventListener("input", ({ target }) => (page.isTyped ||= target.type === "text"), true);
  return page;
}

// A last column without a title holds buttons.
function cellsOf(place) {
  const rows = [...place.querySelector("table").rows].map((row) =>
    [...row.cells].map((cell) => cell.textContent.replace(/\s+/g, " ").trim()),
  );
  return rows[0].at(-1) ? rows : rows.map((row) => row.slice(0, -1));
}

// A spreadsheet would run a cell that starts like a formula.
const harmless = (cell) => (/^[=+@-](?![\d.,]*%?$)/.test(cell) ? `'${cell}` : cell);
const asText = (rows) => rows.map((row) => row.map(harmless).join("\t")).join("\n");

function asHtml(rows) {
  const table = document.createElement("table");
  for (const cells of rows) {
    const row = table.insertRow();
    for (const cell of cells) row.insertCell().textContent = harmless(cell);
  }
  return table.outerHTML;
}

// The clipboard is asked for within the click, and gets its content when that is ready.
async function copy(contents) {
  try {
    if (navigator.clipboard?.write) {
      const blobs = Object.entries(contents).map(([type, text]) => [type, text.then((each) => new Blob([each], { type }))]);
      await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    } else copyWithoutHttps(await contents["text/plain"]);
    toast("Copied");
  } catch {
    toast("Nothing was copied; try again");
  }
}

function copyWithoutHttps(text) {
  const onCopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", onCopy, { once: true });
  if (!document.execCommand("copy")) throw new Error("refused");
}

async function saveCsv(rows, address) {
  try {
    const response = await fetch(address, { method: "POST", body: JSON.stringify(await rows) });
    if (!response.ok) throw new Error(response.statusText);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: "table.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch {
    toast("Nothing was downloaded; try again");
  }
}

function toast(textContent) {
  const note = Object.assign(document.createElement("p"), { className: "rc-toast", role: "status", textContent });
  document.querySelector('[data-testid="stApp"]').append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}
