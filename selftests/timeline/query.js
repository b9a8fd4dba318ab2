// SPDX-License-Identifier: LGPL-2.1-or-later
// query.js DIRECTORY TRACE SQL...: prints as JSON the one text that each query selects.
// DIRECTORY has Perfetto's trace processor as its web page runs it, in a worker.
const fs = require('fs');
const vm = require('vm');

const [directory, trace, ...queries] = process.argv.slice(2);

const varint = number => number < 128 ? [number] : [number & 127 | 128, ...varint(number >>> 7)];
const sized = (field, bytes) =>
  Buffer.concat([Buffer.from([...varint(field << 3 | 2), ...varint(bytes.length)]), bytes]);

// The contents of each sized field with that number.
function fields(bytes, wanted) {
  const found = [];
  let at = 0;
  const take = () => bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * take();
  while (at < bytes.length) {
    const key = take(), number = take();
    if (key % 8 == 2 && key >> 3 == wanted)
      found.push(bytes.subarray(at, at + number));
    at += key % 8 == 2 ? number : 0;
  }
  return found;
}

Object.assign(globalThis, {
  self: globalThis,
  location: { href: '' },
  importScripts() {},
  XMLHttpRequest: class {
    open(method, name) { this.response = fs.readFileSync(`${directory}/${name}`); }
    send() {}
  },
});
vm.runInThisContext(fs.readFileSync(`${directory}/engine_bundle.js`, 'utf8'));

let replies, sequence = 0;
const port = { postMessage: bytes => replies.push(Buffer.from(bytes)) };
const inside = (messages, ...path) =>
  path.reduce((all, field) => all.flatMap(bytes => fields(bytes, field)), messages);

function call(method, request = Buffer.alloc(0)) {
  replies = [];
  const head = Buffer.from([1 << 3, ...varint(sequence++), 2 << 3, method]);
  port.onmessage({ data: sized(1, Buffer.concat([head, request])) });
  return inside([Buffer.concat(replies)], 1);
}

function check(errors) {
  if (errors.join(''))
    throw new Error(errors.join(''));
}

setTimeout(() => {
  const [APPEND, FINALIZE, QUERY] = [1, 2, 3];

  self.onmessage({ data: port });
  check(inside(call(APPEND, sized(101, fs.readFileSync(trace))), 201, 2));
  call(FINALIZE);
  console.log(JSON.stringify(queries.map(sql => {
    const results = inside(call(QUERY, sized(103, sized(1, Buffer.from(sql)))), 203);
    check(inside(results, 2));
    return inside(results, 3, 5).join('').split('\0').slice(0, -1);
  })));
});
