// What the first release gave to users' handlers. notebook.mjs is the example from its manual: never change it.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { act, did, skipped } from '../support/actions.ts';
import { PROJECT, test } from '../support/machine.ts';
import { installRecorder, startAgent } from '../support/stand-ins.ts';
import { jsonLines } from '../support/stores.ts';

const VALUES = `
  ACTIVITIES DAY Failure HOUR IMAGE_MARK Line LineFile MINUTE NotUnderstood SECOND SIZE_LIMIT SUMMARY_REACH
  activityOf addTokens argumentsOf asCount asList asNumber asObject asObjects asText asTexts asTime columnsOf
  combineById combineSources compareText copiesOf countTokens cutCopy cutImages cutOutput editField fileSource
  fileTranscript filesWithSkippedLines findHung findRecord groupBy hasOption isAfterStart isAtLeast isBulky
  isLong isObject isWithin jsonOf listDirectory listNames message newHash noTokens only openFile optionValue
  pairByStart pairUniquely parseJson parseObject parseVersion query readOptional readOptionalObject readText
  readWhole realPath replayOption requireRecords selectList stampOf startUpSpan statFile subcommandOf textOf
  tokensFromTotalInput toolCall unique unreadLines withLines withRpc
`.match(/\w+/g);

const TYPES = `
  Activity Agent AgentContext Awaitable Belongings Claim Columns Command DeleteContext Dependency Environment
  Event Facts Fetch Fields FileChange FileSource FirstPrompt Handler Hold Marker Message MoveOptions Origin
  Process QuotaWindow Reading Recognition RecordEdit Replace ResumeOptions Resumption Retention Rewrite
  RowChange RowGroup RpcPeer Running Session Source Status Stop Store Summary Tokens ToolCall ToolResult
  Transcript Usage Variables Version Wanted
`.match(/\w+/g);

test('a handler receives every value that the kit had', async ({ machine }) => {
  machine.write(
    '.config/agentps/handlers/names.mjs',
    `export const HANDLER = (kit) => ({
      name: 'names', command: 'names', locate: (env) => env('HOME'), summarise: () => ({}),
      discover: ({ dir }) =>
        Object.keys(kit).filter((id) => kit[id]).map((id) => ({ id, path: dir + '/' + id, modified: Date.now(), stamp: '1' })),
    });`,
  );
  expect(await machine.ids()).toEqual(expect.arrayContaining(VALUES));
});

test('the package exports every type that it had, and the examples have the right ones', ({ machine }) => {
  const paths = { agentps: [`${PROJECT}/src/kit/public.ts`] };
  const config = {
    extends: `${PROJECT}/tsconfig.json`,
    compilerOptions: { paths, allowJs: true, checkJs: true, typeRoots: [`${PROJECT}/node_modules/@types`] },
    include: [],
    files: [
      machine.write('types.ts', `export type { Kit, ${TYPES} } from 'agentps';`),
      `${import.meta.dirname}/notebook.mjs`,
      `${PROJECT}/docs/examples/notebook.mjs`,
    ],
  };
  const project = machine.write('tsconfig.json', JSON.stringify(config));
  const { status, stdout } = spawnSync(`${PROJECT}/node_modules/.bin/tsc`, ['-p', project], { encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test('the old example lists, resumes, searches, deletes and restores', async ({ machine }) => {
  machine.write('.config/agentps/handlers/notebook.mjs', readFileSync(`${import.meta.dirname}/notebook.mjs`, 'utf8'));
  const [id, cwd, time] = ['garden-1', machine.mkdir('src/app'), '2026-01-31T09:00:00Z'];
  const content = jsonLines([
    { role: 'user', text: 'Water the quince', time, cwd },
    { role: 'assistant', text: 'It has had enough rain.', time },
  ]);
  const path = machine.write(`.notebook/${id}.jsonl`, content);
  const calls = installRecorder(machine, 'notebook');

  expect(await machine.json('list')).toMatchObject([
    { session: id, cwd, title: 'Water the quince', last_used: 1769850000 },
  ]);
  expect(await machine.agentps('resume', id)).toMatchObject({ status: 0, stderr: '' });
  expect(calls()).toMatchObject([{ args: ['--session', id], cwd }]);
  expect(await machine.json('search', 'rain')).toMatchObject([{ session: id }]);
  expect(await machine.agentps('doctor', '--check', 'notebook')).toMatchObject({ status: 0 });
  expect(await act(machine, 'delete', id)).toEqual(did({ id }));
  expect(await machine.ids()).toEqual([]);
  expect(await act(machine, 'restore', id)).toEqual(did({ id }));
  expect(machine.read(path)).toBe(content);

  await startAgent(machine, 'notebook');
  expect(await act(machine, 'delete', id)).toEqual(skipped({ id }, 'may_be_open'));
});
