// Checks that what the prose names exists: links, anchors, source paths, options and variables.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { anchorsOf } from './markdown.mjs';

const SOURCE_FOLDERS = 'translator rt wasi targets bench cli support cmake tests examples .ci'.split(' ');

// Everything but the manual and this test, as one text.
function readSources(root) {
  const read = (file) => readFileSync(file, 'latin1');
  const walk = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (file === `${root}/tests/docs` || file.endsWith('.md') || entry.name === 'build') return [];
      return entry.isDirectory() ? walk(file) : [read(file)];
    });
  return [read(`${root}/dev`), ...SOURCE_FOLDERS.flatMap((name) => walk(`${root}/${name}`))].join('\n');
}

export function checkReferences(root, pages, check) {
  const help = (...words) => execFileSync(process.env.SMELT, [...words, '--help'], { encoding: 'utf8' });
  const helps = new Map([...help().matchAll(/^ {2}([a-z]\w+) /gm)].map(([, name]) => [name, help(name)]));
  const words = new Set([readSources(root), ...helps.values()].join('\n').match(/--[\w-]+|\w+/g));

  function linkFault(page, link) {
    const [file, anchor] = link.split('#');
    const target = file ? path.join(path.dirname(page.name), file) : page.name;
    if (!existsSync(`${root}/${target}`)) return `${target} does not exist`;
    const linked = pages.find(({ name }) => name === target);
    if (anchor && !(linked && anchorsOf(linked).includes(anchor))) return `${target} has no #${anchor}`;
  }

  function codeFault(code) {
    const [folder] = code.split('/');
    if (/^[\w./-]+$/.test(code) && folder !== code && SOURCE_FOLDERS.includes(folder)) {
      return existsSync(`${root}/${code}`) ? undefined : `${code} does not exist`;
    }
    const options = code.match(/(?<![\w-])--[a-z][a-z\d-]*\b(?![A-Z])/g) ?? [];
    const command = code.match(/^smelt (\w+)(?![\w.])/)?.[1];
    if (command && !helps.has(command)) return `smelt has no command ${command}`;
    const foreign = command && options.find((option) => !helps.get(command).includes(option));
    if (foreign) return `smelt ${command} has no ${foreign}`;
    if (code.startsWith('wasmer ') || code.endsWith('-FEATURE')) return;
    const unknown = [...options, ...(code.match(/\b(smelt|SMELT)_\w+/g) ?? [])].find((w) => !words.has(w));
    if (unknown) return `the sources have no ${unknown}`;
  }

  for (const page of pages) {
    const faults = page.prose.flatMap(({ place, text }) =>
      [
        ...[...text.matchAll(/\]\((?!https:)([^)]+)\)/g)].map(([, link]) => linkFault(page, link)),
        ...[...text.matchAll(/`([^`]+)`/g)].map(([, code]) => codeFault(code)),
      ]
        .filter(Boolean)
        .map((fault) => `${place}: ${fault}`),
    );
    check(page.name, faults.join('\n'));
  }

  const readme = readFileSync(`${root}/README.md`, 'utf8');
  const unlisted = pages.filter(({ name }) => name !== 'README.md' && !readme.includes(`(${name})`));
  check('README.md', unlisted.map(({ name }) => `it has no link to ${name}`).join('\n'));
}
