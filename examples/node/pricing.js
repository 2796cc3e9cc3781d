// A Node program that lets a Ruby script set its prices: npm ci && node pricing.js PATH/libbalas.so
import { Buffer } from "node:buffer";
import process from "node:process";
import koffi from "koffi";

const script = `
def price(item, quantity)
  raise ArgumentError, "only #{stock(item)} left" if quantity > stock(item)
  quantity * (quantity >= 10 ? 90 : 100)
end
self
`;
const shelves = new Map([["tea", 12]]);

/** @typedef {number | bigint} Handle */

const library = koffi.load(process.argv[2]);
const ErrorRecord = koffi.struct("balas_error", { class_name: "const char *", message: "const char *" });
koffi.alias("handle", "uint64_t");
const Callback = koffi.proto("void *callback(void *, handle, void *, size_t, handle, void *)");
const newError = library.func("void *balas_error_new(const char *, const char *)");
const freeError = library.func("void balas_error_free(void *)");
koffi.disposable("owned_text", "char *", library.func("void balas_free(void *)"));

/**
 * A function of balas.h, made to throw the error that it returns.
 * @param {string} signature
 * @returns {(...parameters: unknown[]) => void}
 */
function bind(signature) {
  const native = library.func(`void *balas_${signature}`);
  return (...parameters) => {
    const error = native(...parameters);
    if (!error) return;
    const { class_name: name, message } = koffi.decode(error, ErrorRecord);
    freeError(error);
    throw Object.assign(new Error(message), { name });
  };
}

/**
 * The same for a function with a result, which it then returns.
 * @template T
 * @param {string} signature
 * @returns {(...parameters: unknown[]) => T}
 */
function bindResult(signature) {
  const call = bind(signature);
  return (...parameters) => {
    const result = [null];
    call(...parameters, result);
    return /** @type {T} */ (result[0]);
  };
}

/** @typedef {(...parameters: unknown[]) => Handle} Maker */
const ruby = {
  start: bind("start(void *, size_t, unsigned int)"),
  stop: bind("stop(void *)"),
  release: bind("release(handle)"),
  defineFunction: bind("define_function(const char *, callback *, void *, int)"),
  toString: bind("to_string(handle, _Out_ owned_text *, void *)"),
  /** @type {Maker} */ eval: bindResult("eval(const char *, const char *, _Out_ handle *)"),
  /** @type {Maker} */ call: bindResult("call(handle, const char *, const handle *, size_t, _Out_ handle *)"),
  /** @type {Maker} */ int: bindResult("int(int64_t, _Out_ handle *)"),
  /** @type {Maker} */ string: bindResult("string(const char *, size_t, _Out_ handle *)"),
  /** @type {(value: Handle) => number} */ toInt: bindResult("to_int(handle, _Out_ int64_t *)"),
};

/**
 * Ruby calls this as stock(item). An error must be returned, not thrown.
 * @type {(...parameters: unknown[]) => unknown}
 */
const stock = (_data, _self, parameters, _count, _block, result) => {
  try {
    const item = [""];
    ruby.toString(koffi.decode(parameters, "handle"), item, null);
    const left = shelves.get(item[0]);
    if (left === undefined) return newError("KeyError", "no such item");
    koffi.encode(result, "handle", ruby.int(left));
    return null;
  } catch (error) {
    return newError(null, String(error));
  }
};

/**
 * @param {Handle} top
 * @param {string} item
 * @param {number} quantity
 */
function quote(top, item, quantity) {
  const held = [ruby.string(item, Buffer.byteLength(item)), ruby.int(quantity)];
  try {
    held.push(ruby.call(top, "price", held, 2));
    return String(ruby.toInt(held[2]));
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    return `${error.message} (${error.name})`;
  } finally {
    for (const handle of held) ruby.release(handle);
  }
}

ruby.start(null, 0, 0);
ruby.defineFunction("stock", koffi.register(stock, koffi.pointer(Callback)), null, 1);
const top = ruby.eval(script, "pricing.rb");
for (const { item, quantity } of [
  { item: "tea", quantity: 10 },
  { item: "tea", quantity: 20 },
  { item: "jam", quantity: 1 },
]) {
  process.stdout.write(`${quantity} ${item}: ${quote(top, item, quantity)}\n`);
}
ruby.stop(null);
