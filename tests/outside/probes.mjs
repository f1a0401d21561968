// Makes a module terminate, and gives it one right answer.
//
// A probe is a call to a small function that is added to the module, with a counter of its own.
// - After float arithmetic it clears the sign and payload of a NaN, which the specification leaves
//   open. It keeps the quiet bit, which must be set.
// - In a loop, at a function's start and before a bulk operation, it traps on every Nth pass.
//
// V8 runs the module with every probe. One that never acted made no difference, so smelt gets only
// those that did, and otherwise compiles the code just as the generator wrote it.
import { NO_RESULT, Op, Type } from './encoding.mjs';
import { opcodes } from './instructions.mjs';

function scalarNanProbe(type, isNan, clear) {
  const x = Op.localGet(0);
  const build = (counter) => ({
    params: [type],
    results: [type],
    code: [x, x, isNan, Op.if, NO_RESULT, Op.i32Const(1), Op.globalSet(counter), x, clear,
           Op.return, Op.end, x],
  });
  return { build, actsAt: 1 };
}

// `open` has the bits to clear, for 64 bits of the vector.
function vectorNanProbe(isNan, open) {
  const x = Op.localGet(0);
  const build = (counter) => ({
    params: [Type.v128],
    results: [Type.v128],
    code: [x, x, isNan, Op.v128AnyTrue, Op.globalGet(counter), Op.i32Or, Op.globalSet(counter),
           x, x, x, isNan, Op.i64Const(BigInt.asIntN(64, open)), Op.i64x2Splat, Op.v128And,
           Op.v128Andnot],
  });
  return { build, actsAt: 1 };
}

// `passes` is a power of two.
function limitProbe(passes) {
  const build = (counter) => ({
    code: [Op.globalGet(counter), Op.i32Const(1), Op.i32Add, Op.globalSet(counter),
           Op.globalGet(counter), Op.i32Const(passes - 1), Op.i32And, Op.i32Eqz,
           Op.if, NO_RESULT, Op.unreachable, Op.end],
  });
  return { build, actsAt: passes };
}

const NAN_PROBES = new Map([
  ['8d-97 b6', scalarNanProbe(Type.f32, Op.f32Ne,
    [Op.i32ReinterpretF32, Op.i32Const(0x7fc00000), Op.i32And, Op.f32ReinterpretI32])],
  ['9b-a5 bb', scalarNanProbe(Type.f64, Op.f64Ne,
    [Op.i64ReinterpretF64, Op.i64Const(0x7ff8n << 48n), Op.i64And, Op.f64ReinterpretI64])],
  ['fd5e fd67-fd6a fde3-fde9', vectorNanProbe(Op.f32x4Ne, 0x803fffff803fffffn)],
  ['fd5f fd74-fd75 fd7a fd94 fdef-fdf5', vectorNanProbe(Op.f64x2Ne, 0x8007ffffffffffffn)],
].flatMap(([ranges, probe]) => opcodes(ranges).map((opcode) => [opcode, probe])));

const BULK = new Set(opcodes('40 fc08 fc0a-fc0c fc0e-fc0f fc11'));
const NEW_ARRAYS = new Set(opcodes('fb06-fb07'));
const WAITS = new Set(opcodes('fe01-fe02'));

// Adds the probes whose numbers `wanted` accepts, and returns for each its `number`, the index of
// its `counter`, and the count that it `actsAt`. `limits` has the passes allowed through a `loop`
// and into a function, which is its `entry`.
export function addProbes(module, limits, wanted) {
  const added = [];
  let next = 0;
  for (const [position, { locals, code }] of [...module.bodies].entries()) {
    const probed = [];
    const probe = ({ build, actsAt }) => {
      const number = next++;
      if (!wanted(number)) return;
      const counter = module.addCounter();
      probed.push({ bytes: Op.call(module.addFunction(build(counter))) });
      added.push({ number, counter, actsAt });
    };
    probe(limitProbe(limits.entry));
    for (const instruction of code) {
      const { opcode } = instruction;
      if (BULK.has(opcode)) probe(limitProbe(limits.loop));
      // No other thread would end a wait, so its timeout becomes zero.
      if (WAITS.has(opcode)) probed.push({ bytes: [Op.drop, Op.i64Const(0)] });
      // How large an array may be is up to the engine.
      if (NEW_ARRAYS.has(opcode)) probed.push({ bytes: [Op.i32Const(0xfff), Op.i32And] });
      probed.push(instruction);
      if (opcode === Op.loop) probe(limitProbe(limits.loop));
      if (NAN_PROBES.has(opcode)) probe(NAN_PROBES.get(opcode));
    }
    module.bodies[position] = { locals, code: probed };
  }
  return added;
}
