// Runs trials under `smelt wast`, many to a script, and finds those that fail.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';

export const binaryForm = (bytes) =>
  `(module $subject binary "${bytes.toString('hex').replace(/../g, '\\$&')}")`;

// `form` is how the module is written.
export function commandsOf({ bytes, before, after, startTrap }, form = binaryForm(bytes)) {
  return [...before, startTrap === undefined ? form : `(assert_trap ${form} "${startTrap}")`, ...after];
}

export class Smelt {
  // `options` are for `smelt wast`, and `work` is a folder for this object alone.
  constructor(options, work, timeout = 60) {
    Object.assign(this, { options, work, timeout });
  }

  // Returns what went wrong, each as a `message` and the index of its `command`, or -1 if smelt
  // names none. A skip is a refusal of a valid module, so it counts.
  run(commands) {
    writeFileSync(path.join(this.work, 's.wast'), `${commands.join('\n')}\n`);
    const { status, signal, error, stdout, stderr } = spawnSync(process.env.SMELT,
      ['wast', '-j1', '-v', `--timeout=${this.timeout}`, ...this.options, 's.wast'],
      { cwd: this.work, encoding: 'utf8', maxBuffer: 1 << 28 });
    if (error) throw error;
    if (signal) return [{ command: -1, message: `smelt was killed by ${signal}` }];
    const totals = /^(\d+) passed, (\d+) failed, (\d+) skipped\n$(?!\n|.)/m.exec(stdout);
    if (!totals) throw new Error(`smelt wast did not run the script: ${stderr}`);

    const commandAtLine = commands.flatMap((text, i) => text.split('\n').map(() => i));
    const problems = stdout.slice(0, totals.index).split(/^s\.wast:/m).slice(1).map((remark) => {
      const [, line = /skipped, from line (\d+)/.exec(remark)?.[1], message] =
        /^(?:(\d+):)? (.*)/s.exec(remark.trimEnd());
      return { command: commandAtLine[line - 1] ?? -1, message };
    });
    const assertions = commands.filter((text) => text.startsWith('(assert_')).length;
    if (problems.length === 0 && (status !== 0 || Number(totals[1]) !== assertions)) {
      return [{ command: -1, message: `of ${assertions} assertions, ${totals[0].trim()}` }];
    }
    return problems.sort((a, b) => a.command - b.command);
  }

  // Yields each `trial` that fails, in order, with the `message` of its first failure.
  *failures(trials) {
    if (trials.length === 0) return;
    const scripts = trials.map((trial) => commandsOf(trial));
    const problems = this.run(scripts.flat());
    if (problems.length === 0) return;
    if (trials.length === 1) {
      yield { trial: trials[0], message: problems[0].message };
    } else if (problems[0].command < 0) {
      yield* this.#bisect(trials, problems[0].message);
    } else {
      const owners = scripts.flatMap((commands, i) => commands.map(() => i));
      let last = -1;
      for (const { command, message } of problems) {
        const owner = owners[command];
        if (owner !== last) yield { trial: trials[owner], message };
        last = owner;
        if (message.startsWith('the compiled script')) {
          return yield* this.failures(trials.slice(owner + 1));  // which did not run
        }
      }
    }
  }

  *#bisect(trials, message) {
    let found = false;
    const middle = trials.length >> 1;
    for (const half of [trials.slice(0, middle), trials.slice(middle)]) {
      for (const failure of this.failures(half)) {
        found = true;
        yield failure;
      }
    }
    if (!found) yield { trial: trials[0], message: `with the modules after it: ${message}` };
  }
}
