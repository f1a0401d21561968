// Random choices that depend on nothing but their keys.
import { createHash } from 'node:crypto';

export function randomBytes(length, ...keys) {
  return createHash('shake128', { outputLength: length }).update(keys.join('/')).digest();
}

export class Random {
  #keys;
  #pool = Buffer.alloc(0);
  #refills = 0;

  constructor(...keys) {
    this.#keys = keys;
  }

  #take(length) {
    if (this.#pool.length < length) this.#pool = randomBytes(256, ...this.#keys, this.#refills++);
    const taken = this.#pool.subarray(0, length);
    this.#pool = this.#pool.subarray(length);
    return taken;
  }

  bits64() {
    return this.#take(8).readBigUInt64LE();
  }

  below(limit) {
    return this.#take(4).readUInt32LE() % limit;
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }
}
