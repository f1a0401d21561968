// V8's verdict on each module. judge.h describes the input and the output.
import { readSync, writeSync } from 'node:fs';

function read(size) {
  const bytes = Buffer.allocUnsafe(size);
  for (let at = 0, count; at < size; at += count) {
    count = readSync(0, bytes, at, size - at);
    if (count === 0) process.exit(0);
  }
  return bytes;
}

// Only the constructor gives a reason, and it takes several times as long.
function reason(module) {
  try {
    new WebAssembly.Module(module);
    return 'it compiles, but does not validate';
  } catch (error) {
    return error.message.replace(/[^ -~]/g, '?');
  }
}

for (;;) {
  const batch = read(read(4).readUInt32LE());
  let answers = '';
  for (let at = 0; at < batch.length;) {
    const wantsReason = batch[at + 4] !== 0;
    const module = batch.subarray(at + 5, at += 5 + batch.readUInt32LE(at));
    answers += WebAssembly.validate(module) ? '+\n' : `-${wantsReason ? reason(module) : ''}\n`;
  }
  writeSync(1, answers);
}
