// Shrinks a failing trial to a small script.
//
// What shrinks is the generator's module, before it has probes. V8 records each smaller one afresh,
// so no edit can lead to a script that is wrong, or that does not end.
import { EDITS } from './edits.mjs';
import { record } from './oracle.mjs';
import { commandsOf } from './script.mjs';
import { disassemble } from './tools.mjs';

const CANDIDATES = 24;  // to a run of smelt

// A wrong answer must not shrink to a crash or a refusal, which may have another cause.
const symptom = (message) => /: expected|compiled script|internal error|refused|$/.exec(message)[0];

class Shrinker {
  constructor(failure, smelt, seconds) {
    Object.assign(this, { failure, smelt, deadline: Date.now() + 1000 * seconds });
  }

  get #bytes() {
    return this.failure.trial.subject.bytes;
  }

  get #hasTime() {
    return Date.now() < this.deadline;
  }

  // The next trials from the edit `from` on, each with the `index` of its edit. In a chain each
  // builds on the one before.
  #candidates(listEdits, from, isChain) {
    const found = [];
    let base = this.#bytes;
    let edits = listEdits(base);
    for (let index = from; index < edits.length && found.length < CANDIDATES && this.#hasTime; ++index) {
      const bytes = edits.at(index);
      if (!bytes || bytes.length >= base.length || !WebAssembly.validate(bytes)) continue;
      const trial = record({ ...this.failure.trial.subject, bytes });
      if (!trial) continue;
      found.push({ ...trial, index });
      if (!isChain) continue;
      base = bytes;
      edits = listEdits(base);
      --index;  // the next edit has moved here
    }
    return found;
  }

  #adoptFirstFailure(trials) {
    for (const failure of this.smelt.failures(trials)) {
      if (symptom(failure.message) !== symptom(this.failure.message)) continue;
      this.failure = failure;
      return failure.trial;
    }
    return null;
  }

  // Edits that keep the failure come in runs, and so do those that lose it. A chain gets through
  // the first kind quickly, and independent candidates through the second.
  #sweep(listEdits) {
    for (let from = 0, isChain = true; ;) {
      const trials = this.#candidates(listEdits, from, isChain);
      if (trials.length === 0) return;
      const adopted = this.#adoptFirstFailure(isChain ? trials.toReversed() : trials);
      from = adopted?.index ?? (isChain ? trials[0] : trials.at(-1)).index + 1;
      isChain = adopted !== null && (!isChain || adopted === trials.at(-1));
    }
  }

  run() {
    for (let before = Infinity; this.#bytes.length < before;) {
      before = this.#bytes.length;
      for (const listEdits of EDITS) this.#sweep(listEdits);
    }
    return this.failure;
  }
}

// The trial's commands up to the first that fails, less the earlier looks at its state. The module
// is in text unless it fails only as a binary.
function shortScript({ trial, message }, smelt) {
  const text = disassemble(trial.bytes).trimEnd().replace('(module', '(module $subject');
  const looksAtState = (command) => /^\(assert_return \((get|invoke \S+ "digest")/.test(command);
  for (const commands of [commandsOf(trial, text), commandsOf(trial)]) {
    const [problem] = smelt.run(commands);
    if (!problem || symptom(problem.message) !== symptom(message)) continue;
    const last = problem.command < 0 ? trial.before.length : problem.command;
    const short = [...commands.slice(0, last).filter((command) => !looksAtState(command)), commands[last]];
    return smelt.run(short).length > 0 ? short : commands;
  }
  return commandsOf(trial);
}

// Returns the `commands` of a script that fails as `failure` does, and its `message`. Shrinking
// stops after about `seconds`.
export function shrink(failure, smelt, seconds) {
  const smallest = new Shrinker(failure, smelt, seconds).run();
  return { commands: shortScript(smallest, smelt), message: smallest.message };
}
