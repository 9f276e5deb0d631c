import { expect, test } from 'vitest';
import { goose } from '../../../handlers/goose/index.ts';
import { EMPTY, seenOn } from '../../support/sights.ts';

const WIDTH = 60;
const GAUGE = 'Done.\n  ━╌╌╌╌╌╌╌╌╌ 5% 4k/80k\n';
const OPTIONS = '│  ● Allow (Allow the tool call once)\n│  ○ Always Allow\n│  ○ Deny\n│  ○ Cancel\n└\n▯';

function request(tool, input) {
  const json = JSON.stringify({ tool_name: tool, arguments: input }, null, 2).replace(/^/gm, '    ');
  const wrapped = json.replace(new RegExp(`.{${WIDTH}}(?=.)`, 'g'), '$&\n');
  return `  Tool approval request\n${wrapped}\n\n◆  Goose would like to call the above tool, do you allow?\n${OPTIONS}`;
}

test.for([
  ['an empty box', `${GAUGE}> ▮Enter to send · Ctrl+J newline`, EMPTY],
  ['a draft, or a reply under its prompt', `${GAUGE}> one\ntwo▮`, { draft: 'one two', isWorking: null }],
  ['a turn', `${GAUGE}> one\n▮`, null],
  ['a turn with its sign', `${GAUGE}> one\n◒ Thinking... (Ctrl+C to interrupt)▮`, null],
  ['a command', request('shell', { command: 'ls' }), { text: 'ls', means: ['yes', 'always', 'no', null], selected: 0 }],
  ['another tool', request('write', { path: 'a' }), { text: expect.stringMatching(/"write".*"path": "a"/s) }],
  [
    'a request without its top',
    request('shell', { command: 'ls' }).replace(/.*\n/, ''),
    { text: expect.stringMatching(/^…/) },
  ],
  ['one that was answered', `${request('shell', {}).replace(/◆[\s\S]*/, '◇  Goose would like\n│  Allow\n│\n▮')}`, null],
])('%s', ([, screen, seen]) => {
  expect({ seen: seenOn(goose.terminal, screen, WIDTH) }).toMatchObject({ seen });
});

test('a command is given as it will run, wherever the edge of the screen breaks it', () => {
  for (let length = 20; length < 45; length++) {
    const command = `echo ${'x'.repeat(length)}   "a\\b" && ls\n  Tool approval request\nrm -r old`;
    expect(seenOn(goose.terminal, request('shell', { command }), WIDTH).text).toBe(command);
  }
});
