// Finds where the probes of the repository's files are in the code that V8 ran, which may be the
// file itself, the file in a runner's wrapper, or compiled code with source maps.
'use strict';
const { readFileSync } = require('fs');
const path = require('path');
const { relative, toPath, wants } = require('./checks-shared.cjs');

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const MAP_DEPTH_LIMIT = 4;
// Jest's and Vitest's, which their source maps leave out.
const WRAPPER = /^(\(\{"Object\.<anonymous>":function\([^)]*\)\{|'use strict';async \([^)]*\)=>\{\{)/;

const withoutMark = (text) => text.replace(/^\ufeff/, '');

function lineStarts(text) {
  const starts = [text.startsWith('\ufeff') ? 1 : 0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

function decodeSegment(segment) {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    value += (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
    value = shift = 0;
  }
  return numbers;
}

// A map may point just before the code, and so outside its block.
function skipFiller(code, offset) {
  while (offset < code.length && ' \t(){;,'.includes(code[offset])) offset++;
  return offset;
}

// For each of the map's sources, its lines, each with its {column, offset} pairs.
function decodeMappings(map, code) {
  const starts = lineStarts(code);
  starts[0] += (WRAPPER.exec(code) || [''])[0].length;
  const sources = map.sources.map(() => []);
  let [source, line, column] = [0, 0, 0];
  map.mappings.split(';').forEach((group, generatedLine) => {
    let offset = starts[generatedLine];
    for (const numbers of group.split(',').map(decodeSegment)) {
      offset += numbers[0] || 0;
      if (numbers.length < 4) continue;
      source += numbers[1];
      line += numbers[2];
      column += numbers[3];
      (sources[source][line] = sources[source][line] || []).push({ column, offset: skipFiller(code, offset) });
    }
  });
  return sources;
}

// The offsets of what was generated from the first mapped column at or after a position. Looking
// backwards could land outside the block that holds the position.
function generatedFrom(lines, line, column) {
  const later = (lines[line] || []).filter((segment) => segment.column >= column);
  const nearest = later.reduce((least, segment) => Math.min(least, segment.column), Infinity);
  return later.filter((segment) => segment.column === nearest).map(({ offset }) => offset);
}

function readMap(file, code) {
  const comment = code.lastIndexOf('//# sourceMappingURL=');
  if (comment < 0) return null;
  const [url] = /(?<==)\S*/.exec(code.slice(comment));
  const isInline = url.startsWith('data:');
  const location = isInline ? file : path.resolve(path.dirname(file), decodeURI(url));
  try {
    const bytes = isInline ? Buffer.from(url.split(',')[1], 'base64') : readFileSync(location);
    const map = JSON.parse(bytes);
    return map.mappings ? { map, folder: path.dirname(location) } : null;
  } catch {
    return null;
  }
}

function findInItself(file, code) {
  const wanted = wants.files[relative(file)];
  const start = wanted ? code.indexOf(withoutMark(wanted.text)) : -1;
  if (start < 0) return null;
  const starts = lineStarts(withoutMark(wanted.text));
  const locate = ([id, line, column]) => ({ id, offsets: [start + starts[line] + column] });
  return [{ probes: wanted.probes.map(locate) }];
}

// One source of a map, as groups whose probes have [line, column] `places` in that source.
function findInSource(file, content, generated, depth) {
  const wanted = wants.files[relative(file)];
  if (wanted && (!content || withoutMark(content) === withoutMark(wanted.text))) {
    // Without the source's text, only the caller can tell whether the generated file is fresh.
    const via = content || generated === file ? undefined : relative(generated);
    return [{ via, probes: wanted.probes.map(([id, ...place]) => ({ id, places: [place] })) }];
  }
  if (!content) return [];
  const starts = lineStarts(content);
  const place = (offset) => {
    const line = starts.filter((start) => start <= offset).length - 1;
    return [line, offset - starts[line]];
  };
  return findProbes(file, content, depth + 1).map(({ via, probes }) => ({
    via,
    probes: probes.map(({ id, offsets }) => ({ id, places: offsets.map(place) })),
  }));
}

// Groups of {id, offsets} in `code`. A probe that cannot be located is left out.
function findProbes(file, code, depth = 0) {
  const direct = findInItself(file, code);
  const found = !direct && depth < MAP_DEPTH_LIMIT && readMap(file, code);
  if (!found) return direct || [];
  const { map, folder } = found;
  let decoded;
  return map.sources.flatMap((name, index) => {
    const source = path.resolve(folder, map.sourceRoot || '', toPath(name || file));
    const content = (map.sourcesContent || [])[index];
    return findInSource(source, content, file, depth).map(({ via, probes }) => {
      decoded = decoded || decodeMappings(map, code);
      const locate = ({ id, places }) => {
        const each = places.map((place) => generatedFrom(decoded[index], ...place));
        return { id, offsets: each.some((offsets) => offsets.length === 0) ? [] : each.flat() };
      };
      return { via, probes: probes.map(locate).filter(({ offsets }) => offsets.length > 0) };
    });
  });
}

module.exports = { findProbes };
