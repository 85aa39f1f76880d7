const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

exports.escape = (text) => text.replace(/[&<>]/g, (character) => entities[character]);
