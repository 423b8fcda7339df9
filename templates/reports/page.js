const PAGE = 50;
const [files, filter, moved, more, count, controls] = ["files", "filter", "moved", "more", "count", "controls"].map(
  (id) => document.getElementById(id),
);
const heading = files.firstElementChild;
const buttons = [...heading.querySelectorAll("button")];
const worstFirst = [...files.querySelectorAll("details")];

function cell(row, column) {
  return row.firstElementChild.children[column];
}

function score(row, column) {
  return Number(cell(row, column).lastChild?.textContent ?? 11);
}

function ordered() {
  const column = buttons.findIndex((button) => button.ariaPressed === "true") + 1;
  return column ? [...worstFirst].sort((a, b) => score(a, column) - score(b, column)) : worstFirst;
}

function show(limit) {
  const wanted = filter.value.toLowerCase();
  const matching = ordered().filter(
    (row) =>
      cell(row, 0).firstChild.textContent.toLowerCase().includes(wanted) &&
      (!moved.checked || row.classList.contains("moved")),
  );
  const shown = matching.slice(0, limit);
  files.replaceChildren(heading, ...shown);
  count.textContent = `${shown.length} of ${matching.length} shown`;
  more.hidden = shown.length === matching.length;
  more.onclick = () => show(limit * 4);
}

buttons.forEach((button) => {
  button.onclick = () => {
    const pressed = button.ariaPressed !== "true";
    buttons.forEach((other) => (other.ariaPressed = String(pressed && other === button)));
    show(PAGE);
  };
});
filter.oninput = moved.onchange = () => show(PAGE);
controls.hidden = false;
show(PAGE);
