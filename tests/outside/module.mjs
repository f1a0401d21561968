// A binary module, decoded far enough to change its code and exports and to add to its end.
import { Kind, Op, Reader, Type, join, sized, unsigned, vector } from './encoding.mjs';
import { readInstruction } from './instructions.mjs';

// In the order that a module has them. Custom sections are dropped.
const Section = {
  type: 1, import: 2, function: 3, table: 4, memory: 5, tag: 13, global: 6, export: 7, start: 8,
  element: 9, dataCount: 12, code: 10, data: 11,
};
const HEADER = Buffer.from('\0asm\x01\0\0\0');

const readTypes = (reader) => reader.vector(() => reader.type());

function readSignature(reader) {
  if (reader.byte() !== 0x60) throw new Error('the tester knows only function types');
  return { params: readTypes(reader), results: readTypes(reader) };
}

function readLimits(reader) {
  const flags = reader.byte();
  reader.number();
  if (flags & 1) reader.number();
  return { shared: (flags & 2) !== 0, is64: (flags & 4) !== 0 };
}

const readTable = (reader) => ({ element: reader.type(), ...readLimits(reader) });
const readGlobalType = (reader) => ({ type: reader.type(), mutable: reader.byte() === 1 });

function readGlobal(reader) {
  const global = readGlobalType(reader);
  while (readInstruction(reader).opcode !== Op.end);
  return global;
}

function readExport(reader) {
  return { name: reader.sized().toString(), kind: reader.byte(), index: reader.number() };
}

// `code` leaves out the body's last `end`.
function readBody(outer) {
  const reader = new Reader(outer.sized());
  const locals = reader.span(() => reader.vector(() => [reader.number(), reader.type()]));
  const code = [];
  while (!reader.done) code.push(readInstruction(reader));
  return { locals, code: code.slice(0, -1) };
}

const encodedBodies = new WeakMap();

function encodeBody(body) {
  if (!encodedBodies.has(body)) {
    const code = body.code.map((instruction) => instruction.bytes);
    encodedBodies.set(body, sized(join(body.locals, code, Op.end)));
  }
  return encodedBodies.get(body);
}

export class Module {
  // The index spaces, imports first. A function is its signature.
  functions = [];
  tables = [];
  memories = [];
  globals = [];
  importCount = 0;

  #sections = new Map();
  #added = { [Section.type]: [], [Section.function]: [], [Section.global]: [] };
  #typeCount;

  constructor(bytes) {
    const reader = new Reader(bytes.subarray(HEADER.length));
    while (!reader.done) this.#sections.set(reader.byte(), reader.sized());
    const items = (id, read) => new Reader(this.#section(id)).vector(read);

    const types = items(Section.type, readSignature);
    const readFunction = (from) => types[from.number()];
    this.#typeCount = types.length;
    this.importCount = items(Section.import, (from) => {
      from.sized();
      from.sized();
      switch (from.byte()) {
        case Kind.func: return this.functions.push(readFunction(from));
        case Kind.table: return this.tables.push(readTable(from));
        case Kind.memory: return this.memories.push(readLimits(from));
        case Kind.global: return this.globals.push(readGlobalType(from));
        default: return [from.byte(), from.number()];
      }
    }).length;
    this.functions.push(...items(Section.function, readFunction));
    this.tables.push(...items(Section.table, readTable));
    this.memories.push(...items(Section.memory, readLimits));
    this.globals.push(...items(Section.global, readGlobal));
    this.exports = items(Section.export, readExport);
    this.bodies = items(Section.code, readBody);  // replace a body, rather than change it
  }

  #section(id) {
    return this.#sections.get(id) ?? Buffer.of(0);
  }

  // Adds a mutable i32 that starts at zero, and returns its index.
  addCounter() {
    this.#added[Section.global].push([Type.i32, 1, Op.i32Const(0), Op.end]);
    return this.globals.push({ type: Type.i32, mutable: true }) - 1;
  }

  // Returns the new function's index.
  addFunction({ params = [], results = [], locals = [], code }) {
    this.#added[Section.type].push([0x60, vector(params), vector(results)]);
    this.#added[Section.function].push(unsigned(this.#typeCount++));
    this.bodies.push({ locals: vector(locals.map((type) => [1, type])), code: [{ bytes: code }] });
    return this.functions.push({ params, results }) - 1;
  }

  #encodeSection(id) {
    if (id === Section.code) {
      return Buffer.concat([join(unsigned(this.bodies.length)), ...this.bodies.map(encodeBody)]);
    }
    if (id === Section.export) {
      const encode = ({ name, kind, index }) => [sized(Buffer.from(name)), kind, unsigned(index)];
      return vector(this.exports.map(encode));
    }
    const added = this.#added[id] ?? [];
    if (added.length === 0) return this.#sections.get(id);
    const reader = new Reader(this.#section(id));
    return join(unsigned(reader.number() + added.length), reader.bytes.subarray(reader.at), added);
  }

  encode() {
    const parts = [HEADER];
    for (const id of Object.values(Section)) {
      const content = this.#encodeSection(id);
      if (content) parts.push(Buffer.of(id), sized(content));
    }
    return Buffer.concat(parts);
  }
}
