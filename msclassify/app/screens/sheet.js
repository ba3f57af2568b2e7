// The free AG Grid has no clipboard. While a cell is edited, only a block of cells is taken.
// The grid's own event on the focus comes late, so a paste could overtake it.
document.addEventListener("focusin", (event) => {
  const cell = event.target.closest(".ag-cell");
  if (!cell) return;
  emitEvent("cell", cell.closest(".ag-row").getAttribute("row-id"), cell.getAttribute("col-id"));
});
document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const at = document.activeElement;
  if (!at.closest(".ag-cell") || (at.matches("input") && !/[\t\n]/.test(text.trim()))) return;
  event.preventDefault();
  emitEvent("pasted", text);
});
document.addEventListener("keydown", (event) => {
  const names = { d: "fill_down", y: "redo", z: event.shiftKey ? "redo" : "undo" };
  const name = (event.ctrlKey || event.metaKey) && names[event.key.toLowerCase()];
  if (!name || document.activeElement.closest("input, .q-dialog")) return;
  event.preventDefault();
  event.stopPropagation();
  emitEvent(name);
}, true);
