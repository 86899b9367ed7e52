// What people do, at the command line and in the console, on a gate with a queue and ten times as many past actions.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { executablePath } from '../../support/chromium.mjs';
import { alone, perSecond } from '../gate.mjs';
import { TOKENS } from '../peers/targets/deedgate/rulebook.mjs';
import { CLI } from '../peers/targets/deedgate/target.mjs';

const TIMES = 7;

async function cli({ url, dir }, who, ...args) {
  const env = { DEEDGATE_URL: url, DEEDGATE_TOKEN: TOKENS[who] };
  return (await promisify(execFile)(process.execPath, [CLI, ...args], { cwd: dir, env, maxBuffer: 1 << 28 })).stdout;
}

/** Times the whole process. `ID` is an action that waits, and another each time. */
const command = (who, line) => (gate, ids) =>
  alone(() => cli(gate, who, ...line.replace('ID', () => ids.pop()).split(' ')), TIMES);

/** From asking for the address until the thing is on the screen, in a browser that has been there before. */
const shown =
  (route, find) =>
  async (gate, [id]) => {
    const browser = await chromium.launch({ executablePath });
    try {
      const page = await browser.newPage();
      await page.goto((await cli(gate, 'lead', 'sign-in-link')).trim());
      await page.waitForFunction(() => globalThis.document.querySelector('.row'));
      let visit = 0;
      return await alone(async () => {
        // Another query makes it a fresh load.
        await page.goto(`${gate.url}/?${visit++}#${route.replace('ID', id)}`, { waitUntil: 'commit' });
        await page.waitForFunction((selector) => globalThis.document.querySelector(selector), find);
      }, TIMES);
    } finally {
      await browser.close();
    }
  };

export function history(waiting) {
  const [queue, log] = [`${waiting.toLocaleString('en')} waiting`, `${(10 * waiting).toLocaleString('en')} actions`];
  return {
    async open(gate) {
      const ids = [];
      await perSecond(() => gate.submit('auto'), 600, 9 * waiting);
      await perSecond(async () => ids.push((await gate.submit('reviewed')).id), 600, waiting);
      return ids;
    },
    cases: {
      [`console: the queue, ${queue}`]: shown('/', '.row'),
      [`console: a request, ${queue}`]: shown('/actions/ID', '[aria-label=Decision] button'),
      [`CLI: review show, ${queue}`]: command('lead', 'review show ID'),
      [`CLI: review list, ${queue}`]: command('lead', 'review list'),
      [`CLI: review approve, ${queue}`]: command('lead', 'review approve ID'),
      [`CLI: audit search, ${log}`]: command('auditor', 'audit search --user user-7'),
      [`CLI: audit explain, ${log}`]: command('auditor', 'audit explain ID'),
      [`CLI: audit stats, ${log}`]: command('auditor', 'audit stats'),
      [`CLI: audit export, ${log}`]: command('auditor', 'audit export --out export.jsonl'),
      [`CLI: backtest, ${log}`]: command('auditor', 'backtest deedgate.yaml'),
    },
  };
}
