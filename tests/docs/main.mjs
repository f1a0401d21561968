// Tests the manual. run.sh starts it.
//
// Each page runs from top to bottom in one shell, in a scratch folder that page.sh lays out. Every
// fenced block must be of one of these kinds:
//
//   sh            Each command must succeed. exceptions.mjs lists those that run in another form.
//   console       The same, and the output must be as shown, where `...` stands for any lines. A
//                 command may fail only if `echo $?` follows it.
//   file=NAME     It is saved under that name, and a later command must use it.
//   sample=NAME   It is compiled and run as part of fixtures/NAME.c.
//   from=PATH     It is an excerpt of that source file.
//   pass=NAME     It is an excerpt of the C for passes/NAME.wat, but not with that pass turned off.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { EXCEPTIONS } from './exceptions.mjs';
import { commandsOf, isExcerpt, matches, readPage, textOf } from './markdown.mjs';
import { checkReferences } from './references.mjs';

// A command that names one of these is skipped where it is not installed.
const OPTIONAL_PROGRAMS = ['ccache', 'distcc', 'gcc', 'gdb', 'make', 'perf', 'pkg-config', 'qemu-aarch64'];
// These build, install or run for long, so one runs only as exceptions.mjs says.
const MUST_BE_LISTED = /(^|[\s;&|(])(\.\/dev|sudo|(build\/)?tests\/\S+)(\s|$)/;
const PAGE_SECONDS = 1800;

const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.resolve(here, '../..');
const { SMELT, SMELT_BUILD_DIR, SMELT_ZIG, SMELT_TEST_FULL = '' } = process.env;
const totals = { passed: 0, failed: 0, skipped: 0 };

const read = (file) => readFileSync(file, 'utf8');
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const isCommands = (block) => ['sh', 'console'].includes(block.language);
const missingPrograms = OPTIONAL_PROGRAMS.filter((name) => spawnSync('sh', ['-c', `command -v ${name}`]).status);

function check(place, fault) {
  totals[fault ? 'failed' : 'passed']++;
  if (fault) console.log(`${place}: ${fault}`);
}

// ---- Commands and samples ----

// A step is a command with what must come of it.
function stepFor(command, next) {
  const exception = EXCEPTIONS.find((entry) => entry.command === command.text);
  if (!exception && MUST_BE_LISTED.test(command.text)) {
    return { ...command, script: 'echo "it was not run, since exceptions.mjs does not list it"; false' };
  }
  const asWritten = !exception || (exception.full && SMELT_TEST_FULL);
  const script = asWritten ? command.text : `COMMAND=${quote(command.text)}; ${exception.instead}`;
  const words = (asWritten || !exception.full ? command.text : script.split('; ')[1]).split(/[\s()]+/);
  return {
    ...command,
    script,
    output: asWritten ? command.output : null,
    mayFail: next?.text === 'echo $?',
    lacks: missingPrograms.find((name) => words.includes(name)),
  };
}

function stepsOf(page) {
  return page.blocks.flatMap((block) => {
    const { place, file, sample } = block;
    const save = (name) => `printf %s ${quote(textOf(block))} >${name}`;
    if (isCommands(block)) return commandsOf(block).map((command, i, all) => stepFor(command, all[i + 1]));
    if (file) return [{ place, text: `saving ${file}`, script: save(file), saves: file }];
    if (sample) return [{ place, text: 'the sample', script: `${save('sample.inc')}; run_sample ${sample}` }];
    return [];
  });
}

function stepFault(step, later, log) {
  if (!existsSync(`${log}.status`)) return 'the shell ended before it finished';
  const status = Number(read(`${log}.status`));
  const output = read(log);
  if (status !== 0 && !step.mayFail) return `it exited with status ${status}:\n${output.slice(-2000)}`;
  if (step.output && !matches(step.output, output.split('\n').slice(0, -1))) return `it printed:\n${output}`;
  const user = step.saves === 'CMakeLists.txt' ? 'cmake' : step.saves;
  if (user && !later.some(({ text }) => text.includes(user))) return 'no later command uses it';
}

function runPage(page, scratch) {
  const steps = stepsOf(page);
  if (steps.length === 0) return;
  const folder = mkdtempSync(`${scratch}/page-`);
  mkdirSync(`${folder}/work`);
  const script = [
    `source ${quote(`${here}/page.sh`)}; lay_out`,
    page.name.startsWith('examples/') ? 'cd examples' : '',
    ...steps.map((step, i) => {
      const log = quote(`${folder}/${i}`);
      return step.lacks ? '' : `{ ${step.script}\n} >${log} 2>&1; record_status ${log}.status`;
    }),
  ];
  spawnSync('bash', ['-c', script.join('\n')], {
    cwd: `${folder}/work`,
    stdio: ['ignore', 'inherit', 'inherit'],
    timeout: PAGE_SECONDS * 1000,
    env: {
      ...process.env,
      ROOT: root,
      SMELT_TEST_FULL,
      PATH: [path.dirname(SMELT), process.env.PATH, ...(SMELT_ZIG ? [`${scratch}/bin`] : [])].join(':'),
      HOME: folder,
      XDG_CACHE_HOME: `${scratch}/cache`,
      CCACHE_DIR: `${scratch}/ccache`,
      ZIG_GLOBAL_CACHE_DIR: `${SMELT_BUILD_DIR}/tests/zig-cache`,
    },
  });
  for (const [i, step] of steps.entries()) {
    if (step.lacks) {
      totals.skipped++;
      console.log(`skipped: ${step.place}, since ${step.lacks} is not installed`);
    } else {
      check(`${step.place}: ${step.text}`, stepFault(step, steps.slice(i + 1), `${folder}/${i}`));
    }
  }
}

// ---- Excerpts ----

const optionalPasses = execFileSync(SMELT, ['translate', '--help'], { encoding: 'utf8' })
  .match(/Turn off a pass:([\s\S]*?)\n *--/)[1]
  .match(/\S+/g);

// A function with many merges, and as many variables.
function manyBranches() {
  const numbers = Array.from({ length: 1500 }, (_, i) => i + 1);
  return [
    '(local i32)'.repeat(numbers.length),
    ...numbers.map((n) => `(if (local.get 0) (then (local.set ${n} (i32.const ${n}))))`),
    ...numbers.map((n) => `(if (local.get ${n}) (then unreachable))`),
  ].join('\n');
}

function passFault(block) {
  const input = read(`${here}/passes/${block.pass}.wat`).replace(';; thousands of branches', manyBranches);
  const translate = (...options) => execFileSync(SMELT, ['translate', ...options, '-'], { input, encoding: 'utf8' });
  const code = block.pass === 'interrupts' ? translate('--interruptible') : translate();
  if (!isExcerpt(block, code)) return `smelt writes:\n${code.slice(0, 4000)}`;
  if (optionalPasses.includes(block.pass) && isExcerpt(block, translate('--disable-pass', block.pass))) {
    return 'smelt writes the same without the pass';
  }
}

function checkExcerpts(page) {
  for (const block of page.blocks) {
    if (block.pass) {
      check(block.place, passFault(block));
    } else if (block.from) {
      check(block.place, !isExcerpt(block, read(`${root}/${block.from}`)) && `it is not in ${block.from}`);
    } else if (!isCommands(block) && !block.file && !block.sample) {
      check(block.place, 'nothing tests this block; tests/docs/main.mjs lists the kinds');
    }
  }
}

function checkLists(pages) {
  const blocks = pages.flatMap((page) => page.blocks);
  const commands = new Set(blocks.filter(isCommands).flatMap(commandsOf).map(({ text }) => text));
  const stale = EXCEPTIONS.filter(({ command }) => !commands.has(command));
  check('tests/docs/exceptions.mjs', stale.map(({ command }) => `no page has ${command}`).join('\n'));
  const unshown = optionalPasses.filter((name) => !blocks.some(({ pass }) => pass === name));
  check('docs/passes.md', unshown.map((name) => `it has no example of ${name}`).join('\n'));
}

// ---- The run ----

const manual = readdirSync(`${root}/docs`).filter((name) => name.endsWith('.md')).map((name) => `docs/${name}`);
const allPages = ['README.md', ...manual, 'examples/README.md'].map((name) => readPage(root, name));
const wanted = process.argv.slice(2);
const pages = wanted.length > 0 ? wanted.map((name) => readPage(root, name)) : allPages;

const scratch = mkdtempSync(`${os.tmpdir()}/smelt-docs-`);
try {
  mkdirSync(`${scratch}/bin`);
  if (SMELT_ZIG) writeFileSync(`${scratch}/bin/zig`, `#!/bin/sh\nexec ${quote(SMELT_ZIG)} "$@"\n`, { mode: 0o755 });
  checkLists(allPages);
  checkReferences(root, allPages, check);
  for (const page of pages) {
    checkExcerpts(page);
    runPage(page, scratch);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 ? 1 : 0;
