const money = require("pocket-money");

// Only looks like the package's function, so the upgrade leaves it alone.
const dates = { format: (date) => date.toISOString().slice(0, 10) };

function reminder(cents, due) {
  return `Please pay ${money.format(cents)} by ${dates.format(due)}.`;
}

module.exports = { reminder };
