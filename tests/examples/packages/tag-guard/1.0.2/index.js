const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

exports.escape = (text) => text.replace(/[&<>"]/g, (character) => entities[character]);
