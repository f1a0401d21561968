// Gives a module with GC exports that need no references, so that a script can call and check them.
//
// Each reference that goes in is built by code that is added to the module, and each that comes out
// is reduced to a hash of its type and contents. Both engines run that code.
import { Heap, Kind, NO_RESULT, Op, Packed, Type, reference, unsigned } from './encoding.mjs';

const gc = (number, ...immediates) => [0xfb, number, immediates];
const Gc = {
  structNew: (type) => gc(0x00, unsigned(type)),
  structGet: (type, field, isPacked) => gc(isPacked ? 0x03 : 0x02, unsigned(type), unsigned(field)),
  arrayNewFixed: (type, count) => gc(0x08, unsigned(type), count),
  arrayGet: (type, isPacked) => gc(isPacked ? 0x0d : 0x0b, unsigned(type)),
  arrayLen: gc(0x0f),
  test: (heap) => gc(0x14, heap),
  cast: (heap) => gc(0x16, heap),
  internalize: gc(0x1a),
  externalize: gc(0x1b),
  i31: gc(0x1c),
  i31Get: gc(0x1d),
};
const [I32_SUB, I32_SHR_U, I64_ADD, I64_MUL, TABLE_GET, REF_FUNC] = [0x6b, 0x76, 0x7c, 0x7e, 0x25, 0xd2];
const DEPTH = 3;

const NUMBERS = [Type.i32, Type.i64, Type.f32, Type.f64, Type.v128];
const isPacked = (type) => Object.values(Packed).includes(type);
const isReference = (type) => !NUMBERS.includes(type) && !isPacked(type);
const partsOf = (type) => (Array.isArray(type) ? type : { nullable: true, heap: type });
const heapBytes = (index) => reference(index, true)[1];

class Adapter {
  #module;
  #random;
  #hasher;
  #objectTypes;

  constructor(module, random) {
    this.#module = module;
    this.#random = random;
    this.#objectTypes = [...module.types.keys()].filter((index) => !module.types[index].params);
    this.#hasher = module.functions.length;
    this.#addHasher();
  }

  // ---- Hashing ----

  // Turns the value on the stack into an i64. `depth` is code that gives an i32.
  #hash(type, depth) {
    if (type === Type.v128) return Op.i64x2ExtractLane(1);
    if (type === Type.f64) return Op.i64ReinterpretF64;
    if (type === Type.i64) return [];
    if (!isReference(type)) return [type === Type.f32 ? Op.i32ReinterpretF32 : [], Op.i64ExtendI32U];
    const { heap, index } = partsOf(type);
    const isOpaque = heap === undefined ? this.#module.types[index].params
      : [Type.func, Type.exn, Heap.nofunc, Heap.noexn].includes(heap);
    if (isOpaque) return [Op.refIsNull, Op.i64ExtendI32U];
    return [[Type.extern, Heap.noextern].includes(heap) ? Gc.internalize : [], depth, Op.call(this.#hasher)];
  }

  // Adds a value to the hash that is on the stack.
  #mix(value, type, depth) {
    return [Op.i64Const(1000003), I64_MUL, value, this.#hash(type, depth), I64_ADD];
  }

  #hashOfContents(index) {
    const { fields, element } = this.#module.types[index];
    const object = [Op.localGet(0), Gc.cast(heapBytes(index))];
    const less = [Op.localGet(1), Op.i32Const(1), I32_SUB];
    if (fields) {
      return fields.map(({ type }, field) =>
        this.#mix([object, Gc.structGet(index, field, isPacked(type))], type, less));
    }
    const length = [object, Gc.arrayLen];
    const at = (position) =>
      this.#mix([object, position, Gc.arrayGet(index, isPacked(element.type))], element.type, less);
    return [length, Op.i32Eqz, Op.if, NO_RESULT, Op.i64Const(index), Op.return, Op.end,
            this.#mix(length, Type.i32), at(Op.i32Const(0)), at([length, Op.i32Const(1), I32_SHR_U]),
            at([length, Op.i32Const(1), I32_SUB])];
  }

  // A subtype comes after its supertype, so the last type that fits is the object's own.
  #addHasher() {
    const when = (condition, result) => [condition, Op.if, NO_RESULT, result, Op.return, Op.end];
    const is = (heap) => [Op.localGet(0), Gc.test(heap)];
    this.#module.addFunction({
      params: [Heap.any, Type.i32],
      results: [Type.i64],
      code: [
        when([Op.localGet(0), Op.refIsNull], Op.i64Const(-1)),
        when(is(Heap.i31), [Op.localGet(0), Gc.cast(Heap.i31), Gc.i31Get, Op.i64ExtendI32U]),
        when([Op.localGet(1), Op.i32Eqz], [is(Heap.struct), Op.i64ExtendI32U]),
        this.#objectTypes.toReversed().map((index) =>
          when(is(heapBytes(index)), [Op.i64Const(index), this.#hashOfContents(index)])),
        Op.unreachable,
      ],
    });
  }

  // ---- Building ----

  // Code that makes a value of the type, or null if none was found.
  #build(type, depth) {
    const number = Op.i32Const(this.#random.below(300) - 20);
    const wide = Op.i64Const(this.#random.below(300) - 20);
    if (type === Type.i64) return wide;
    if (type === Type.v128) return [wide, Op.i64x2Splat];
    if (type === Type.f32 || type === Type.f64) return [number, type === Type.f32 ? 0xb2 : 0xb7];
    if (!isReference(type)) return number;
    const { nullable, heap, index } = partsOf(type);
    const object = depth > 0 && !(nullable && this.#random.oneIn(4)) && this.#buildObject(type, depth - 1);
    return object || (nullable ? Op.refNull(heap ?? heapBytes(index)) : null);
  }

  #buildObject(type, depth) {
    const { heap, index } = partsOf(type);
    const { types } = this.#module;
    if (heap === undefined) {
      const { fields, element } = types[index];
      if (!fields && !element) {
        return [REF_FUNC, unsigned(this.#module.addFunction({ type: index, code: Op.unreachable }))];
      }
      const parts = (fields ?? Array(this.#random.below(4)).fill(element)).map((field) =>
        this.#build(field.type, depth));
      return !parts.includes(null) && [parts, fields ? Gc.structNew(index) : Gc.arrayNewFixed(index, parts.length)];
    }
    if (heap === Type.func) return [REF_FUNC, 0];
    if (heap === Type.extern) return [this.#buildObject(Heap.any, depth), Gc.externalize];
    const mayBeI31 = [Heap.any, Heap.eq, Heap.i31].includes(heap);
    const choices = this.#objectTypes.filter((each) =>
      [Heap.any, Heap.eq, types[each].fields ? Heap.struct : Heap.array].includes(heap));
    const chosen = choices.length > 0 && !this.#random.oneIn(4) &&
      this.#buildObject(reference(this.#random.pick(choices), false), depth);
    return chosen || (mayBeI31 && [this.#build(Type.i32), Gc.i31]);
  }

  // ---- Wrapping ----

  // Adds a function that runs `code`, which has this signature. Null if it can be given no arguments.
  wrap({ params, results }, code) {
    const numbers = params.filter((type) => !isReference(type));
    let next = 0;
    const values = params.map((type) => (isReference(type) ? this.#build(type, DEPTH) : Op.localGet(next++)));
    if (values.includes(null)) return null;
    const saves = results.map((_, i) => Op.localSet(numbers.length + i)).reverse();
    const hashes = results.map((type, i) =>
      [Op.localGet(numbers.length + i), isReference(type) ? this.#hash(type, Op.i32Const(DEPTH)) : []]);
    return this.#module.addFunction({
      params: numbers,
      results: results.map((type) => (isReference(type) ? Type.i64 : type)),
      locals: results,
      code: [values, code, saves, hashes],
    });
  }
}

// `exports` are the functions, globals, memories and tables to show. Returns what stands for them.
export function withoutReferences(module, exports, random) {
  const adapter = new Adapter(module, random);
  const adapted = exports.flatMap((item) => {
    const { name, kind, index } = item;
    const wrapped = (signature, code) => {
      const wrapper = adapter.wrap(signature, code);
      return wrapper === null ? [] : { name, kind: Kind.func, index: wrapper };
    };
    if (kind === Kind.func) {
      const { params, results } = module.functions[index];
      return [...params, ...results].some(isReference) ? wrapped({ params, results }, Op.call(index)) : item;
    }
    if (kind === Kind.table) {
      const { element, is64 } = module.tables[index];
      const position = (is64 ? Op.i64Const : Op.i32Const)(random.below(3));
      return wrapped({ params: [], results: [element] }, [position, TABLE_GET, unsigned(index)]);
    }
    const type = kind === Kind.global && module.globals[index].type;
    return type && isReference(type) ? wrapped({ params: [], results: [type] }, Op.globalGet(index)) : item;
  });
  module.declareFunctions();
  return adapted;
}
