// Values, as they cross between JavaScript and a module and as a script spells them.
//
// JavaScript would change a NaN, and cannot hold a v128 or an exnref. So each value crosses as a
// list of words, through a wrapper: numbers as their bits in one or two i64, an externref as
// itself, and any other reference as whether it is null.
import { Op, Type, typeName } from './encoding.mjs';

const INTEGERS = [
  0n, 1n, 2n, 7n, 31n, 32n, 63n, 64n, 255n, 0xfff8n, 0xffffn, 0x10000n, 0x7fffffffn, 0x80000000n,
  0xffffffffn, 1n << 32n, (1n << 63n) - 1n, 1n << 63n, -1n, -2n,
];
const FLOATS = [
  0, -0, 0.5, 1, -1, -1.5, 2.5, 1e-40, 5e-324, 2 ** 31, -(2 ** 31), 2 ** 32, 2 ** 63, 3e38, 1e308,
  Infinity, -Infinity,
];
const F32_BITS = [...new Uint32Array(Float32Array.from(FLOATS).buffer), 0x7fc00000, 0xffa00001]
  .map(BigInt);
const F64_BITS = [...new BigUint64Array(Float64Array.from(FLOATS).buffer), 0x7ff8n << 48n,
                  0xfff4000000000001n];

function integer(random) {
  if (random.oneIn(3)) return BigInt(random.below(200));
  return random.oneIn(3) ? random.bits64() : random.pick(INTEGERS);
}
const f32 = (random) => (random.oneIn(4) ? random.bits64() >> 32n : random.pick(F32_BITS));
const f64 = (random) => (random.oneIn(4) ? random.bits64() : random.pick(F64_BITS));
const half = (random) => random.pick([integer, f64, () => (f32(random) << 32n) | f32(random)])(random);

const hex = (bits, width) => `0x${BigInt.asUintN(width, bits).toString(16)}`;

function floatText(bits, exponentWidth, fractionWidth) {
  const field = (from, width) => BigInt.asUintN(width, bits >> BigInt(from));
  const sign = field(fractionWidth + exponentWidth, 1) ? '-' : '';
  const exponent = Number(field(fractionWidth, exponentWidth));
  const fraction = field(0, fractionWidth);
  const bias = 2 ** (exponentWidth - 1) - 1;
  if (exponent === 2 * bias + 1) return sign + (fraction ? `nan:${hex(fraction, 64)}` : 'inf');
  const significand = exponent ? fraction | (1n << BigInt(fractionWidth)) : fraction;
  if (significand === 0n) return `${sign}0`;
  return `${sign}${hex(significand, 64)}p${Math.max(exponent, 1) - bias - fractionWidth}`;
}

// `load` makes the value from the locals that hold its words, and `store` the words from its local.
function scalar(choose, text, fromBits, toBits) {
  return {
    words: [Type.i64],
    choose: (random) => [choose(random)],
    text: ([bits]) => text(bits),
    load: (local) => [Op.localGet(local), fromBits],
    store: (local) => [Op.localGet(local), toBits],
  };
}

function opaque(type) {
  return {
    words: [Type.i32],
    choose: () => [1],
    text: ([isNull]) => (isNull ? `(ref.null ${typeName(type)})` : `(ref.${typeName(type)})`),
    load: () => Op.refNull(type),
    store: (local) => [Op.localGet(local), Op.refIsNull],
  };
}

const FORMS = {
  [Type.i32]: scalar(integer, (bits) => `(i32.const ${BigInt.asIntN(32, bits)})`,
    Op.i32WrapI64, Op.i64ExtendI32U),
  [Type.i64]: scalar(integer, (bits) => `(i64.const ${BigInt.asIntN(64, bits)})`, [], []),
  [Type.f32]: scalar(f32, (bits) => `(f32.const ${floatText(bits, 8, 23)})`,
    [Op.i32WrapI64, Op.f32ReinterpretI32], [Op.i32ReinterpretF32, Op.i64ExtendI32U]),
  [Type.f64]: scalar(f64, (bits) => `(f64.const ${floatText(bits, 11, 52)})`,
    Op.f64ReinterpretI64, Op.i64ReinterpretF64),
  [Type.v128]: {
    words: [Type.i64, Type.i64],
    choose: (random) => [half(random), half(random)],
    text: ([low, high]) => `(v128.const i64x2 ${hex(low, 64)} ${hex(high, 64)})`,
    load: (local) => [Op.localGet(local), Op.i64x2Splat, Op.localGet(local + 1),
                      Op.i64x2ReplaceLane(1)],
    store: (local) => [0, 1].map((lane) => [Op.localGet(local), Op.i64x2ExtractLane(lane)]),
  },
  [Type.extern]: {
    words: [Type.extern],
    choose: (random) => [random.pick([null, 1, 2, 3])],
    text: ([host]) => (host === null ? '(ref.null extern)' : `(ref.extern ${host})`),
    load: Op.localGet,
    store: Op.localGet,
  },
  [Type.func]: opaque(Type.func),
  [Type.exn]: opaque(Type.exn),
};

const wordsOf = (types) => types.flatMap((type) => FORMS[type].words);

// The words for a value of each type.
export const chooseValues = (types, random) => types.flatMap((type) => FORMS[type].choose(random));

// The values that `words` stand for, each after a space.
export function spellValues(types, words) {
  const rest = [...words];
  return types.map((type) => ` ${FORMS[type].text(rest.splice(0, FORMS[type].words.length))}`).join('');
}

// A function for Module.addFunction that runs `code`, which has this signature, on words.
export function wrapper({ params, results }, code) {
  const first = wordsOf(params).length;
  const loads = params.map((type, i) => FORMS[type].load(wordsOf(params.slice(0, i)).length));
  const saves = results.map((_, i) => Op.localSet(first + i)).reverse();
  const stores = results.map((type, i) => FORMS[type].store(first + i));
  return {
    params: wordsOf(params),
    results: wordsOf(results),
    locals: results,
    code: [loads, code, saves, stores],
  };
}
