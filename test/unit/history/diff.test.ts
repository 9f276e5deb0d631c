import { expect, test } from 'vitest';
import { callOf } from '../../../handlers/codex/scripts.ts';
import { toolCall } from '../../../src/kit/events.ts';
import { diffOf } from '../../../src/view/diff.ts';

const PATCH = '*** Update File: a.ts\n@@\n-old\n+new';

test.for([
  ['Edit', { file_path: 'a', old_string: 'a\nb\nc', new_string: 'a\nx\ny\nc' }, ' a\n-b\n+x\n+y\n c'],
  ['edit', { filePath: 'a', oldString: 'a\na', newString: 'a' }, ' a\n-a'],
  [
    'edit',
    {
      path: 'a',
      edits: [
        { oldText: 'a', newText: '' },
        { oldText: 'b', newText: 'c' },
      ],
    },
    '-a\n@@\n-b\n+c',
  ],
  ['Write', { file_path: 'a', content: 'one\ntwo\n' }, '+one\n+two'],
  ['apply_patch', `*** Begin Patch\n${PATCH}\n*** End Patch`, PATCH],
  ['Bash', { command: 'ls', content: 'no edit' }, null],
])('%s with %j is a diff', ([name, input, diff]) => {
  expect(diffOf(toolCall(name, input))).toBe(diff);
});

test("Codex's change of several files is a diff", () => {
  const changes = {
    a: { type: 'add', content: 'new\n' },
    b: { type: 'delete', content: 'old\n' },
    c: { type: 'update', unified_diff: '@@ -1 +1 @@\n-1\n+2\n' },
  };
  expect(diffOf(callOf({ type: 'FileChange', changes }, 0))).toBe('+new\n@@\n-old\n@@\n@@ -1 +1 @@\n-1\n+2');
});
