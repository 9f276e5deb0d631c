// `export`: a session as a document to share.

import { createWriteStream, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { directoriesOf } from '../../../config/instances.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { realPath } from '../../../kit/files.ts';
import { errorMessage, Failure } from '../../../model/errors.ts';
import { isWithin } from '../../../model/paths.ts';
import { PRIVATE_FILE, randomHex } from '../../../platform/writing.ts';
import { readExport } from '../../../queries/export.ts';
import type { Found } from '../../../queries/reader.ts';
import { exportLines } from '../../../view/export.ts';
import { sessionJson } from '../../../view/json.ts';
import { flag, text } from '../../options.ts';
import { absolutePath } from '../../selection.ts';
import { defineCommand, theSession } from '../command.ts';
import { finish, printJson } from '../output.ts';
import { stream } from '../pager.ts';

function requireHarmless(path: string, { session }: Found, { instances }: Workspace): void {
  const real = realPath(path);
  const stores = instances.flatMap(directoriesOf).map(realPath);
  if (existsSync(path) && (real === realPath(session.path ?? '/') || stores.some((store) => isWithin(real, store))))
    throw new Failure(`${path} is an agent's own file: choose another`);
}

function* withNewlines(lines: Iterable<string>): Generator<string> {
  for (const line of lines) yield `${line}\n`;
}

/** A file that is there is replaced whole, or not at all. A device or a pipe is simply written to. */
async function save(lines: Iterable<string>, path: string): Promise<void> {
  const isPlain = statSync(path, { throwIfNoEntry: false })?.isFile() ?? true;
  const draft = isPlain ? `${realPath(path)}.${randomHex(8)}.tmp` : path;
  try {
    await pipeline(Readable.from(withNewlines(lines)), createWriteStream(draft, { mode: PRIVATE_FILE }));
    if (isPlain) renameSync(draft, realPath(path));
  } catch (error) {
    if (isPlain) rmSync(draft, { force: true });
    throw new Failure(`cannot write ${path}: ${errorMessage(error).replace(/^E[A-Z]+: (.*?), \w+( '.*')?$/s, '$1')}`);
  }
}

export default defineCommand({
  words: '<id>',
  describe: 'Write a session as a document to share',
  options: {
    html: flag('Write one web page, and not Markdown'),
    output: { ...text('FILE', 'Write to this file. A name that ends in .html means --html'), alias: 'o' },
  },
  examples: [
    ['agentps export 3f9c > chat.md', 'As Markdown'],
    ['agentps export 3f9c -o chat.html', 'As a page that needs nothing else'],
  ],
  async run(call) {
    const { options, workspace } = call;
    const found = await theSession(call, { picks: 'all' });
    const path =
      options.output === undefined || options.output === '-' ? null : absolutePath(options.output, workspace);
    if (path) requireHarmless(path, found, workspace);
    const format = options.html || /\.html?$/i.test(path ?? '') ? 'html' : 'markdown';
    const answer = await readExport(call.reader, found);
    const lines = exportLines(answer.value, format, {
      home: workspace.places.home,
      dateFormat: workspace.config.ui.date,
    });
    if (path) await save(lines, path);
    if (options.json) {
      const document = path ? null : [...withNewlines(lines)].join('');
      printJson({ ...sessionJson(answer.value.session), format, file: path, document });
    } else if (!path) await stream(lines);
    return finish(answer, options.json);
  },
});
