// Splits code into instructions. An instruction is its `opcode` and all of its `bytes`; an opcode
// with a prefix is written as one number, such as 0xfd0c for v128.const.

const number = (reader) => reader.number();
const twoNumbers = (reader) => [reader.number(), reader.number()];
const bytes = (length) => (reader) => reader.take(length);
const access = (reader) => (reader.number() & 0x40 ? twoNumbers(reader) : number(reader));
const laneAccess = (reader) => [access(reader), reader.byte()];
const branchTable = (reader) => [reader.vector(number), reader.number()];
const catchClause = (reader) => (reader.byte() < 2 ? twoNumbers(reader) : number(reader));
const blockType = (reader) => reader.blockType();
const cast = (reader) => [reader.byte(), reader.number(), twoNumbers(reader)];
const tryTable = (reader) => [reader.blockType(), reader.vector(catchClause)];
const types = (reader) => reader.vector(() => reader.type());

// "02-04 0c" stands for the opcodes 0x02, 0x03, 0x04 and 0x0c.
export function opcodes(ranges) {
  return ranges.split(' ').flatMap((range) => {
    const [first, last = first] = range.split('-').map((digits) => parseInt(digits, 16));
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

const IMMEDIATES = new Map([
  [blockType, '02-04 06'],
  [number, 'fb00-fb01 fb06-fb07 fb0b-fb0e fb10 fb14-fb17'],
  [twoNumbers, 'fb02-fb05 fb08-fb0a fb11-fb13'],
  [cast, 'fb18-fb19'],
  [number, '07-09 0c-0d 10 12 14-15 18 20-26 3f-42 d0 d2 d5-d6'],
  [number, 'fc09 fc0b fc0d fc0f-fc11 fd15-fd22 fe03'],
  [twoNumbers, '11 13 fc08 fc0a fc0c fc0e'],
  [access, '28-3e fd00-fd0b fd5c-fd5d fe00-fe02 fe10-fe4e'],
  [laneAccess, 'fd54-fd5b'],
  [bytes(4), '43'],
  [bytes(8), '44'],
  [bytes(16), 'fd0c-fd0d'],
  [branchTable, '0e'],
  [types, '1c'],
  [tryTable, '1f'],
].flatMap(([read, ranges]) => opcodes(ranges).map((opcode) => [opcode, read])));

export function readInstruction(reader) {
  const start = reader.at;
  let opcode = reader.byte();
  if (opcode >= 0xfb) {
    const rest = reader.number();
    if (rest > 0xff) throw new Error('the tester knows no relaxed SIMD');
    opcode = opcode * 256 + rest;
  }
  IMMEDIATES.get(opcode)?.(reader);
  return { opcode, bytes: reader.bytes.subarray(start, reader.at) };
}

const OPENS = new Set(opcodes('02-04 06 1f'));
const CLOSES = new Set(opcodes('0b 18'));

// How an instruction changes the depth of nesting.
export const nesting = ({ opcode }) => OPENS.has(opcode) - CLOSES.has(opcode);
