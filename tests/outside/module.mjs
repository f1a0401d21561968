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

const readField = (reader) => ({ type: reader.type(), mutable: reader.byte() === 1 });

// A function has `params` and `results`, a struct `fields`, and an array its `element`.
function readDefinition(reader) {
  let form = reader.byte();
  if (form === 0x50 || form === 0x4f) {
    reader.vector(() => reader.number());
    form = reader.byte();
  }
  if (form === 0x60) return { params: readTypes(reader), results: readTypes(reader) };
  return form === 0x5f ? { fields: reader.vector(readField) } : { element: readField(reader) };
}

function readGroup(reader) {
  if (reader.bytes[reader.at] !== 0x4e) return [readDefinition(reader)];
  reader.byte();
  return reader.vector(readDefinition);
}

function readLimits(reader) {
  const flags = reader.byte();
  reader.number();
  if (flags & 1) reader.number();
  return { shared: (flags & 2) !== 0, is64: (flags & 4) !== 0 };
}

function skipConstant(reader) {
  while (readInstruction(reader).opcode !== Op.end);
}

function readTable(reader) {
  const hasValue = reader.bytes[reader.at] === 0x40;
  if (hasValue) reader.take(2);
  const table = { element: reader.type(), ...readLimits(reader) };
  if (hasValue) skipConstant(reader);
  return table;
}

function readGlobal(reader) {
  const global = readField(reader);
  skipConstant(reader);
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
  #added = { [Section.type]: [], [Section.function]: [], [Section.global]: [], [Section.element]: [] };

  constructor(bytes) {
    const reader = new Reader(bytes.subarray(HEADER.length));
    while (!reader.done) this.#sections.set(reader.byte(), reader.sized());
    const items = (id, read) => new Reader(this.#section(id)).vector(read);

    this.types = items(Section.type, readGroup).flat();
    const readFunction = (from) => this.types[from.number()];
    this.importCount = items(Section.import, (from) => {
      from.sized();
      from.sized();
      switch (from.byte()) {
        case Kind.func: return this.functions.push(readFunction(from));
        case Kind.table: return this.tables.push(readTable(from));
        case Kind.memory: return this.memories.push(readLimits(from));
        case Kind.global: return this.globals.push(readField(from));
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

  // Lets code refer to every function that there is so far.
  declareFunctions() {
    this.#added[Section.element].push([3, 0, vector([...this.functions.keys()].map(unsigned))]);
  }

  // Returns the new function's index. Without the index of a `type`, it gets one of its own.
  addFunction({ type, params = [], results = [], locals = [], code }) {
    if (type === undefined) this.#added[Section.type].push([0x60, vector(params), vector(results)]);
    this.#added[Section.function].push(unsigned(type ?? this.types.push({ params, results }) - 1));
    this.bodies.push({ locals: vector(locals.map((each) => [1, each])), code: [{ bytes: code }] });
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
