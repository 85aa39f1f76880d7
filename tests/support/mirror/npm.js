// Fetches packages with the pacote and the settings of the npm whose folder is the argument.
// Reads {id, name, version, file} and writes {id, error, code}, one JSON object a line.
'use strict';
const { writeFile } = require('node:fs/promises');
const { createRequire } = require('node:module');
const { createInterface } = require('node:readline');

const fromNpm = createRequire(`${process.argv.splice(2)[0]}/package.json`);
const pacote = fromNpm('pacote');
const npm = new (fromNpm('./lib/npm.js'))();
const loaded = npm.load();

async function get({ name, version }) {
  await loaded;
  // The user's release-age gate is for installs: Upwright may read any version.
  const options = { ...npm.flatOptions, fullMetadata: true, before: null };
  return version
    ? pacote.tarball(`${name}@${version}`, options)
    : JSON.stringify(await pacote.packument(`${name}@*`, options));
}

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const order = JSON.parse(line);
    const reply = { id: order.id };
    try {
      await writeFile(order.file, await get(order));
    } catch (error) {
      Object.assign(reply, { error: error.message, code: error.code ?? '' });
    }
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  })
  .on('close', () => process.exit());
