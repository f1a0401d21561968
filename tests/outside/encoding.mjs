// The numbers, names and codes of the binary format.

export const Type = {
  i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b, func: 0x70, extern: 0x6f, exn: 0x69,
};
export const Heap = {
  array: 0x6a, struct: 0x6b, i31: 0x6c, eq: 0x6d, any: 0x6e, none: 0x71, noextern: 0x72, nofunc: 0x73,
  noexn: 0x74,
};
export const Packed = { i8: 0x78, i16: 0x77 };
const NULLABLE = 0x63;
const NOT_NULL = 0x64;

// A type is its code if that is one byte. Any other is an array of its bytes, with `nullable` and
// either a `heap` or the `index` of a defined type.
export function reference(index, nullable) {
  return Object.assign([nullable ? NULLABLE : NOT_NULL, signed(BigInt(index))], { nullable, index });
}

export const typeName = (code) => Object.keys(Type).find((name) => Type[name] === code);

export const Kind = { func: 0, table: 1, memory: 2, global: 3, tag: 4 };

export function unsigned(number) {
  const bytes = [];
  for (; number >= 128; number = Math.floor(number / 128)) bytes.push((number % 128) | 128);
  return [...bytes, number];
}

function signed(number) {
  const bytes = [];
  for (; number < -64n || number >= 64n; number >>= 7n) bytes.push(Number(number & 127n) | 128);
  return [...bytes, Number(number & 127n)];
}

function flatten(parts, bytes) {
  for (let i = 0; i < parts.length; ++i) {
    if (typeof parts[i] === 'number') bytes.push(parts[i]);
    else flatten(parts[i], bytes);
  }
}

// Joins bytes, buffers, and arrays of these to any depth.
export function join(...parts) {
  const bytes = [];
  flatten(parts, bytes);
  return Buffer.from(bytes);
}

export const sized = (bytes) => Buffer.concat([Buffer.from(unsigned(bytes.length)), bytes]);
export const vector = (items) => join(unsigned(items.length), items);

// The instructions that the tester writes or looks for, by their names in the text format.
export const Op = {
  unreachable: 0x00, loop: 0x03, if: 0x04, end: 0x0b, return: 0x0f, callIndirect: 0x11,
  returnCallIndirect: 0x13, callRef: 0x14, returnCallRef: 0x15,
  drop: 0x1a, refIsNull: 0xd1, atomicPrefix: 0xfe,
  i32Eqz: 0x45, i32Add: 0x6a, i32And: 0x71, i32Or: 0x72, i64And: 0x83, f32Ne: 0x5c, f64Ne: 0x62,
  i32WrapI64: 0xa7, i64ExtendI32U: 0xad,
  i32ReinterpretF32: 0xbc, i64ReinterpretF64: 0xbd, f32ReinterpretI32: 0xbe, f64ReinterpretI64: 0xbf,
  i64x2Splat: [0xfd, 0x12], f32x4Ne: [0xfd, 0x42], f64x2Ne: [0xfd, 0x48],
  v128And: [0xfd, 0x4e], v128Andnot: [0xfd, 0x4f], v128AnyTrue: [0xfd, 0x53],
  i64x2ExtractLane: (lane) => [0xfd, 0x1d, lane],
  i64x2ReplaceLane: (lane) => [0xfd, 0x1e, lane],
  call: (index) => [0x10, unsigned(index)],
  localGet: (index) => [0x20, unsigned(index)],
  localSet: (index) => [0x21, unsigned(index)],
  globalGet: (index) => [0x23, unsigned(index)],
  globalSet: (index) => [0x24, unsigned(index)],
  i32Const: (number) => [0x41, signed(BigInt(number))],
  i64Const: (number) => [0x42, signed(BigInt(number))],
  refNull: (type) => [0xd0, type],
};
export const NO_RESULT = 0x40;

export class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  get done() {
    return this.at >= this.bytes.length;
  }

  take(length) {
    if (this.at + length > this.bytes.length) throw new Error('the module is truncated');
    return this.bytes.subarray(this.at, (this.at += length));
  }

  byte() {
    if (this.done) throw new Error('the module is truncated');
    return this.bytes[this.at++];
  }

  // This also steps over a signed or a 64-bit number.
  number() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  sized() {
    return this.take(this.number());
  }

  vector(readItem) {
    return Array.from({ length: this.number() }, () => readItem(this));
  }

  type() {
    const code = this.byte();
    if (code !== NULLABLE && code !== NOT_NULL) return code;
    if ((this.bytes[this.at] & 0xc0) !== 0x40) return reference(this.number(), code === NULLABLE);
    const heap = this.byte();
    return code === NULLABLE ? heap : Object.assign([code, heap], { nullable: false, heap });
  }

  blockType() {
    return [NULLABLE, NOT_NULL].includes(this.bytes[this.at]) ? this.type() : this.number();
  }

  // The bytes that `read` steps over.
  span(read) {
    const start = this.at;
    read(this);
    return this.bytes.subarray(start, this.at);
  }
}
