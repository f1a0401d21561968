// Runs a module under V8, and writes down what happened as the commands of a script.
import { HOST_NAME, host, observer } from './companions.mjs';
import { Kind, Op, Type } from './encoding.mjs';
import { Module } from './module.mjs';
import { addProbes } from './probes.mjs';
import { Random } from './random.mjs';
import { EXHAUSTED, trapMessage } from './traps.mjs';
import { chooseValues, spellValues, wrapper } from './values.mjs';

const ROUNDS = 3;  // of calls to every exported function

const wordsFrom = (result) => (result === undefined ? [] : [result].flat());

// V8's copy has every probe and exports their counters. Its functions and globals are exported
// through wrappers.
function copyForV8({ bytes, limits }) {
  const module = new Module(bytes);
  const probes = addProbes(module, limits, () => true);
  const wrap = (name, signature, code) =>
    ({ name, kind: Kind.func, index: module.addFunction(wrapper(signature, code)) });
  module.exports = module.exports.flatMap((item) => {
    const { name, kind, index } = item;
    if (kind === Kind.global) {
      return wrap(name, { params: [], results: [module.globals[index].type] }, Op.globalGet(index));
    }
    if (kind !== Kind.func) return item;
    // ref.func may depend on the function's own export.
    return [wrap(name, module.functions[index], Op.call(index)), { ...item, name: `own ${name}` }];
  });
  for (const { number, counter } of probes) {
    module.exports.push({ name: `probe ${number}`, kind: Kind.global, index: counter });
  }
  return { bytes: module.encode(), probes };
}

class Recording {
  before = [];  // the commands before the module
  after = [];
  counts = { calls: 0, traps: 0, exceptions: 0, exhaustions: 0 };
  startTrap;

  #subject;
  #module;
  #copy;
  #exports;
  #observations = [];  // each returns an assertion about the present state

  constructor(subject) {
    this.#subject = subject;
    this.#module = new Module(subject.bytes);
    this.#copy = copyForV8(subject);
    if (!this.#instantiate()) return;
    this.#watchState();
    this.#makeCalls();
  }

  #instantiate() {
    const imports = {};
    if (this.#module.importCount > 0) {
      const { exports } = new WebAssembly.Instance(host().compiled);
      imports[HOST_NAME] = exports;
      this.before.push(host().text, `(register "${HOST_NAME}")`);
      this.#watch('(get $host "log")', Type.i64, () => exports.log.value);
    }
    const compiled = new WebAssembly.Module(this.#copy.bytes);
    try {
      this.#exports = new WebAssembly.Instance(compiled, imports).exports;
      return true;
    } catch (error) {
      this.startTrap = trapMessage(error, this.#copy.bytes);
      return false;
    }
  }

  #watch(action, type, read) {
    this.#observations.push(() => `(assert_return ${action}${spellValues([type], wordsFrom(read()))})`);
  }

  #watchState() {
    const observers = [];
    for (const item of this.#module.exports) {
      const { name, kind, index } = item;
      if (kind === Kind.global) {
        this.#watch(`(get $subject "${name}")`, this.#module.globals[index].type, this.#exports[name]);
      } else if (kind !== Kind.func) {
        const { text, compiled } = observer(this.#module, item);
        const { exports } = new WebAssembly.Instance(compiled, { subject: this.#exports });
        observers.push(text);
        this.#watch(`(invoke $${name} "digest")`, Type.i64, exports.digest);
      }
    }
    if (observers.length > 0) this.after.push('(register "subject" $subject)', ...observers);
  }

  #observe() {
    this.after.push(...this.#observations.map((observe) => observe()));
  }

  // The state is compared after each call that does not return, and after each round.
  #makeCalls() {
    const functions = this.#module.exports.filter(({ kind }) => kind === Kind.func);
    if (functions.length === 0) this.#observe();
    for (let round = 0; round < ROUNDS; ++round) {
      for (const item of functions) {
        const returned = this.#call(item, new Random(this.#subject.seed, item.name, round));
        // The state now depends on how deep the engine's stack is.
        if (this.counts.exhaustions > 0) return;
        const stops = this.#subject.limits.isDeep && this.#limitsReached() > 0;
        if (!returned || stops || item === functions.at(-1)) this.#observe();
        if (stops) return;
      }
    }
  }

  // Says whether the call returned.
  #call({ name, index }, random) {
    const { params, results } = this.#module.functions[index];
    const words = chooseValues(params, random);
    const action = `(invoke $subject "${name}"${spellValues(params, words)})`;
    ++this.counts.calls;
    try {
      const returned = wordsFrom(this.#exports[name](...words));
      this.after.push(`(assert_return ${action}${spellValues(results, returned)})`);
      return true;
    } catch (error) {
      const message = trapMessage(error, this.#copy.bytes);
      if (message === null) {
        ++this.counts.exceptions;
        this.after.push(`(assert_exception ${action})`);
      } else if (message === EXHAUSTED) {
        ++this.counts.exhaustions;
        this.after.push(`(assert_exhaustion ${action} "${message}")`);
      } else {
        ++this.counts.traps;
        this.after.push(`(assert_trap ${action} "${message}")`);
      }
      return false;
    }
  }

  // Without an instance there are no counters to read, so any probe may have acted.
  #actingProbes() {
    return this.#copy.probes.filter(({ number, actsAt }) =>
      !this.#exports || this.#exports[`probe ${number}`].value >= actsAt);
  }

  #limitsReached() {
    return this.#actingProbes().filter(({ actsAt }) => actsAt > 1).length;
  }

  copyForSmelt() {
    const module = new Module(this.#subject.bytes);
    const acting = new Set(this.#actingProbes().map(({ number }) => number));
    addProbes(module, this.#subject.limits, (number) => acting.has(number));
    return module.encode();
  }
}

// A subject is a module's `bytes`, the `seed` for its arguments and the `limits` of its probes.
// Returns a trial: the `subject`, the `bytes` that smelt gets, the commands `before` and `after`
// that module, the `startTrap` if it has one, and `counts`. Returns null if a script cannot say
// what happened, which is when the start function throws.
export function record(subject) {
  const recording = new Recording(subject);
  const { before, after, startTrap, counts } = recording;
  if (startTrap === null) return null;
  return { subject, bytes: recording.copyForSmelt(), before, after, startTrap, counts };
}
