const PAGE = 50;
const [files, filter, moved, more, count, controls] = ["files", "filter", "moved", "more", "count", "controls"].map(
  (id) => document.getElementById(id),
);
const heading = files.firstElementChild;
const worstFirst = [...files.querySelectorAll("details")];
let rows = worstFirst;

function cell(row, column) {
  return row.firstElementChild.children[column];
}

function score(row, column) {
  return Number(cell(row, column).lastChild?.textContent ?? 11);
}

function show(limit) {
  const wanted = filter.value.toLowerCase();
  const matching = rows.filter(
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

heading.querySelectorAll("button").forEach((button, index, buttons) => {
  button.onclick = () => {
    const pressed = button.ariaPressed !== "true";
    buttons.forEach((other) => (other.ariaPressed = String(pressed && other === button)));
    rows = pressed ? [...worstFirst].sort((a, b) => score(a, index + 1) - score(b, index + 1)) : worstFirst;
    show(PAGE);
  };
});
filter.oninput = moved.onchange = () => show(PAGE);
controls.hidden = false;
show(PAGE);
