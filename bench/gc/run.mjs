// run.mjs MODULE [ARGUMENTS...]: runs a module of the gc suite on Node.
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const bytes = readFileSync(args[0]);
const glue = args[0].replace(/wasm$/, "mjs");
if (existsSync(glue)) {
  const dart = await import(pathToFileURL(glue));
  (await (await dart.compile(bytes)).instantiate({})).invokeMain(...args.slice(1));
} else {
  // Node's environ_get fails if there are no variables.
  const wasi = new WASI({ version: "preview1", args, env: { LC_ALL: "C" } });
  const { instance } = await WebAssembly.instantiate(bytes, wasi.getImportObject());
  process.exitCode = wasi.start(instance) ?? 0;
}
