// Compares smelt with V8 on modules from other people's generators. run.sh starts it.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { GENERATORS, generatorFor } from './generators.mjs';
import { findProgram } from './tools.mjs';

const USAGE = `usage: ./dev fuzz [OPTION...]

  --count N          stop after N modules
  --seconds N        start no batch after N seconds (default 600, if there is no --count)
  --seed N           the first module's seed; the others follow it (default a fresh one)
  --generator NAME   only smith, smith-gc, binaryen, binaryen-gc or csmith
  --options=OPTIONS  for smelt wast, in place of those that vary from batch to batch
  --batch N          modules to a script (default 100)
  --jobs N           batches at once (default SMELT_JOBS, or all cores)
  --shrink N         shrink the first N failures (default 3)
  --shrink-seconds N how long to shrink each at most (default 120)
  --output DIR       where the scripts of failures go (default build/outside)

SMELT names the smelt to test, if it is not the one in the build.`;

// Four times the stack that smelt gives a script, so that what exhausts V8's exhausts smelt's.
const STACK_MIB = 32;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function readSettings() {
  const numbers = ['count', 'seconds', 'seed', 'batch', 'jobs', 'shrink', 'shrink-seconds'];
  const options = { help: { type: 'boolean', short: 'h' } };
  for (const name of [...numbers, 'generator', 'options', 'output']) options[name] = { type: 'string' };
  let values;
  try {
    ({ values } = parseArgs({ options }));
  } catch (error) {
    refuse(error.message);
  }
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  for (const name of numbers.filter((each) => each in values)) {
    const least = name === 'seed' || name === 'shrink' ? 0 : 1;
    if (!/^\d{1,15}$/.test(values[name]) || values[name] < least) {
      refuse(`--${name} is a whole number, at least ${least}`);
    }
    values[name] = Number(values[name]);
  }
  if ('generator' in values && !Object.hasOwn(GENERATORS, values.generator)) {
    refuse(`there is no generator named '${values.generator}'`);
  }
  return {
    count: Infinity,
    seconds: 'count' in values ? Infinity : 600,
    seed: randomInt(2 ** 32) * 1000,
    batch: 100,
    jobs: Number(process.env.SMELT_JOBS ?? os.availableParallelism()),
    shrink: 3,
    'shrink-seconds': 120,
    output: path.join(process.env.SMELT_BUILD_DIR, 'outside'),
    ...values,
  };
}

const hasGcc = findProgram('gcc') !== undefined;

// gcc would inline a function into itself, and so recurse deeper than V8 in a quarter of its stack.
const GCC = ['--cc=gcc', '--cflags=--param=max-inline-recursive-depth-auto=0'];
const TIERS = [['-O3'], ['--quick'], ['-O0'], ['-O3', '--part-size=40'], ['-O3']];

// The first ten batches have every choice of tier and bounds checks. gcc is slower, and gets a third
// of all.
function optionsFor(batch) {
  return [
    ...TIERS[batch % TIERS.length],
    `--bounds=${batch % 2 === 0 ? 'guard' : 'explicit'}`,
    ...(batch % 4 === 2 ? ['--collect-always'] : []),
    ...(hasGcc && batch % 3 === 1 ? GCC : []),
  ];
}

class Tally {
  failed = 0;
  skips = new Map();  // how many for each reason
  #rows = new Map();

  get modules() {
    return [...this.#rows.values()].reduce((sum, row) => sum + row.modules, 0);
  }

  skip(reason) {
    this.skips.set(reason, (this.skips.get(reason) ?? 0) + 1);
  }

  add({ counts, failures }) {
    for (const { generator, counts: each } of counts) {
      const row = this.#rows.get(generator) ?? {};
      for (const name in each) row[name] = (row[name] ?? 0) + each[name];
      this.#rows.set(generator, row);
    }
    for (const { generator, seed, options, file, message } of failures) {
      ++this.failed;
      console.log(`FAILED seed ${seed} of ${generator}: ${message.slice(0, 1000)}
  smelt wast ${options.join(' ')} ${file}
  ./dev fuzz --generator ${generator} --seed ${seed} --count 1 --options='${options.join(' ')}'`);
    }
  }

  print() {
    const line = (name, cells) => name.padEnd(12) + cells.map((cell) => `${cell}`.padStart(13)).join('');
    const [first] = this.#rows.values();
    if (first) console.log(line('', Object.keys(first)));
    for (const [name, row] of [...this.#rows].sort()) console.log(line(name, Object.values(row)));
    let skipped = 0;
    for (const [reason, count] of this.skips) {
      console.log(`skipped: ${reason}`);
      skipped += count;
    }
    console.log(`${this.modules - this.failed} passed, ${this.failed} failed, ${skipped} skipped`);
  }
}

function* batches(settings, tally) {
  const deadline = Date.now() + 1000 * settings.seconds;
  const end = settings.seed + settings.count;
  const names = settings.generator ? [settings.generator] : Object.keys(GENERATORS);
  const lacks = new Map(names.map((name) => [name, GENERATORS[name].lacks()]));
  if (!hasGcc && !settings.options) tally.skip('compiling with gcc, which is not installed');
  for (let first = settings.seed; first < end && Date.now() < deadline; first += settings.batch) {
    const modules = [];
    for (let seed = first; seed < Math.min(first + settings.batch, end); ++seed) {
      const generator = settings.generator ?? generatorFor(seed);
      const tool = lacks.get(generator);
      if (tool) tally.skip(`the modules of ${generator}, since ${tool} is not installed`);
      else modules.push({ generator, seed });
    }
    if (names.every((name) => lacks.get(name))) return;
    const options = settings.options?.split(' ').filter(Boolean);
    yield { modules, options: options ?? optionsFor(Math.floor(first / settings.batch)) };
  }
}

async function work(queue, workerData, tally) {
  const worker = new Worker(new URL('worker.mjs', import.meta.url),
    { workerData, resourceLimits: { stackSizeMb: STACK_MIB } });
  for (const batch of queue) {
    worker.postMessage(batch);
    const [answer] = await once(worker, 'message');
    tally.add(answer);
    if (process.stderr.isTTY) process.stderr.write(`${tally.modules} modules\r`);
  }
  await worker.terminate();
}

const settings = readSettings();
const scratch = mkdtempSync(path.join(os.tmpdir(), 'smelt-outside-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
process.on('SIGINT', () => process.exit(130));
process.on('SIGTERM', () => process.exit(143));

const workerData = {
  scratch,
  output: path.resolve(settings.output),
  shrinkSeconds: settings['shrink-seconds'],
  shrinksLeft: new Int32Array(new SharedArrayBuffer(4)).fill(settings.shrink),
};
console.log(`seeds from ${settings.seed}, against V8 ${process.versions.v8}`);
const tally = new Tally();
const queue = batches(settings, tally);
await Promise.all(Array.from({ length: settings.jobs }, () => work(queue, workerData, tally)));
tally.print();
process.exitCode = tally.failed > 0 ? 1 : 0;
