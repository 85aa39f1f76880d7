const money = require("pocket-money");
const { escape } = require("tag-guard");

function renderItem(item) {
  return `<li title="${escape(item.note)}">${escape(item.name)}: ${money.format(item.cents)}</li>`;
}

function renderInvoice(items) {
  const total = money.sum(items.map((item) => item.cents));
  return `<ul>${items.map(renderItem).join("")}</ul><p>Total: ${money.format(total)}</p>`;
}

module.exports = { renderInvoice };
