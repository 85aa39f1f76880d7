exports.formatCents = (cents) => `$${(cents / 100).toFixed(2)}`;
exports.sum = (amounts) => amounts.reduce((total, cents) => total + cents, 0);
