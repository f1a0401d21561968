// A thread that takes batches of seeds from main.mjs, and answers each with its counts and failures.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { generateTrial, instructionCount } from './generators.mjs';
import { Smelt, commandsOf } from './script.mjs';
import { shrink } from './shrink.mjs';

Error.stackTraceLimit = 1;

// Writes the failure's script, and returns where.
function save(failure, smelt, shrinkSeconds) {
  const { generator, seed } = failure.trial.subject;
  const { commands, message } = shrinkSeconds > 0 ? shrink(failure, smelt, shrinkSeconds)
    : { commands: commandsOf(failure.trial), message: failure.message };
  const file = path.join(workerData.output, `${generator}-${seed}.wast`);
  const comments = [`smelt wast ${smelt.options.join(' ')}`, message.split('\n')[0]];
  mkdirSync(workerData.output, { recursive: true });
  writeFileSync(file, [...comments.map((line) => `;; ${line}`), ...commands, ''].join('\n'));
  return file;
}

function generate({ generator, seed }, work) {
  try {
    return generateTrial(generator, seed, work);
  } catch (cause) {
    throw new Error(`the tester itself failed on seed ${seed} of ${generator}`, { cause });
  }
}

// Shrinking is slow and failures tend to share a cause, so only the run's first few are shrunk.
const mayShrink = () => Atomics.sub(workerData.shrinksLeft, 0, 1) > 0;

function runBatch({ modules, options }, work) {
  const trials = modules.map((module) => generate(module, work));
  const smelt = new Smelt(options, work);
  const failures = [...smelt.failures(trials)].map((failure) => {
    const { generator, seed } = failure.trial.subject;
    const file = save(failure, smelt, mayShrink() ? workerData.shrinkSeconds : 0);
    return { generator, seed, options, file, message: failure.message };
  });
  const counts = trials.map((trial) => ({
    generator: trial.subject.generator,
    counts: { modules: 1, instructions: instructionCount(trial.subject.bytes), ...trial.counts },
  }));
  return { failures, counts };
}

parentPort.on('message', (batch) => {
  const work = mkdtempSync(path.join(workerData.scratch, 'batch-'));
  parentPort.postMessage(runBatch(batch, work));
  rmSync(work, { recursive: true });
});
