// Takes a page apart into its fenced blocks and its prose.
import { readFileSync } from 'node:fs';

// A block has a language, and may have attributes after it: ```c file=host.c
export function readPage(root, name) {
  const page = { name, blocks: [], prose: [] };
  let block = null;
  for (const [index, text] of readFileSync(`${root}/${name}`, 'utf8').split('\n').entries()) {
    const place = `${name}:${index + 1}`;
    if (!text.trimStart().startsWith('```')) {
      (block ? block.lines : page.prose).push({ place, text });
    } else if (block) {
      page.blocks.push(block);
      block = null;
    } else {
      const [language, ...attributes] = text.trim().slice(3).split(' ');
      block = { ...Object.fromEntries(attributes.map((a) => a.split('='))), language, place, lines: [] };
    }
  }
  if (block) throw new Error(`${block.place}: the block is not closed`);
  return page;
}

export const textOf = (block) => block.lines.map((line) => `${line.text}\n`).join('');

// In `sh`, each line is a command. In `console`, those after `$ ` are, and the others are output.
export function commandsOf(block) {
  const commands = [];
  const showsOutput = block.language === 'console';
  for (const { place, text } of block.lines) {
    const last = commands.at(-1);
    if (last?.text.endsWith('\\')) {
      last.text = `${last.text.slice(0, -1)}${text.trim()}`;
    } else if (showsOutput && !text.startsWith('$ ')) {
      last.output.push(text);
    } else {
      const bare = text.replace(/^\$ /, '').replace(/\s+# .*/, '');
      commands.push({ place, text: bare, output: showsOutput ? [] : null });
    }
  }
  return commands;
}

// The anchors that GitHub gives the headings.
export function anchorsOf(page) {
  return page.prose
    .filter(({ text }) => /^#+ /.test(text))
    .map(({ text }) => text.replace(/^#+ /, '').toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

// Whether `shown` is all of `actual`, where a line of `...` stands for any lines.
export function matches(shown, actual, same = (a, b) => a === b) {
  let reached = [0];
  for (const line of shown) {
    if (reached.length === 0) break;
    const [first] = reached;
    reached =
      line.trim() === '...'
        ? Array.from({ length: actual.length - first + 1 }, (_, i) => first + i)
        : reached.filter((at) => at < actual.length && same(line, actual[at])).map((at) => at + 1);
  }
  return reached.includes(actual.length);
}

// Whether a block is part of a text. Indentation may differ, and closing brackets may be left out.
export function isExcerpt(block, text) {
  const same = (shown, actual) =>
    actual.trim().startsWith(shown.trim()) && /^\)*$/.test(actual.trim().slice(shown.trim().length));
  return matches(['...', ...block.lines.map((line) => line.text), '...'], text.split('\n'), same);
}
