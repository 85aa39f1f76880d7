const assert = require("node:assert/strict");
const test = require("node:test");

const { renderInvoice } = require("../src/invoice");
const { reminder } = require("../src/reminder");

test("an invoice adds up its items", () => {
  const items = [
    { name: "Tea", note: "loose leaf", cents: 450 },
    { name: "Pot", note: "cast iron", cents: 3200 },
  ];
  assert.match(renderInvoice(items), /Tea: \$4\.50.*Total: \$36\.50/);
});

test("a name cannot add markup", () => {
  assert.match(renderInvoice([{ name: "<b>", note: "", cents: 0 }]), /&lt;b&gt;/);
});

test("a reminder names the amount and the day", () => {
  assert.equal(reminder(3650, new Date("2030-01-31")), "Please pay $36.50 by 2030-01-31.");
});
