// Describes how a session is moved to another directory, and how it is made smaller.

import { basename } from 'node:path';
import type { Fields, MoveOptions, RecordEdit, Replace, Rewrite, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asList, asObject, asObjects, asText } from '../../src/kit/index.ts';
import { type GeminiSource, owns, projectHashOf, projectsOf, transcripts } from './store.ts';

/** A session's directory is that of the folder that it lies in. Gemini finds a folder that it has not registered by its marker. */
export function move(session: Session<GeminiSource>, { cwd }: MoveOptions, store: Store): Rewrite {
  const project = folderFor(cwd, store);
  const hash = projectHashOf(cwd);
  const edit = kit.editField('projectHash', () => hash);
  const files = owns(session, store).paths.map((path) => ({
    path,
    to: project + path.slice(path.indexOf('/', `${store.dir}/tmp/`.length)),
    edit: session.source.files.includes(path) ? edit : undefined,
  }));
  // An upgrade copies a folder that is named by its hash, and Gemini never reads the original again.
  const isSuperseded = ({ path, to }: (typeof files)[number], at: number): boolean =>
    /\/tmp\/[0-9a-f]{64}\//.test(path) && files.slice(0, at).some((earlier) => earlier.to === to);
  return {
    files: files.filter((file, at) => !isSuperseded(file, at)),
    markers: [{ path: `${project}/.project_root`, content: cwd }],
  };
}

/** A new folder has a hash in its name, so that two directories of one name that move together get one each. */
function folderFor(cwd: string, store: Store): string {
  const [projects, hash] = [projectsOf(store), projectHashOf(cwd)];
  const slug = asText(asObject(kit.readOptionalObject(`${store.dir}/projects.json`).projects)[cwd]);
  const registered = slug && `${store.dir}/tmp/${basename(slug)}`;
  if (registered && (projects.get(registered) ?? cwd) === cwd) return registered;
  const [marked] = [...projects].find(([folder, root]) => root === cwd && basename(folder) !== hash) ?? [];
  const words = basename(cwd)
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['project'];
  return marked ?? `${store.dir}/tmp/${words.join('-').slice(0, 100)}-${hash.slice(0, 8)}`;
}

const SHORT_OUTPUT = 1000;

const CUTTING: RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const lists = [record.messages, asObject(record.$set).messages, asObject(record.$patch).updates];
    for (const message of [record, ...lists.flatMap(asObjects)]) {
      if (message.type !== 'gemini') cutParts(message.content, replace);
      for (const call of asObjects(message.toolCalls)) {
        cutParts(call.result, replace);
        kit.cutCopy(call, 'resultDisplay', replace);
      }
    }
  },
};

function isImage(part: Fields): boolean {
  const type = asText(asObject(part.inlineData).mimeType) ?? '';
  return type.startsWith('image/') && part.thoughtSignature === undefined && kit.isBulky(part);
}

function cutParts(content: unknown, replace: Replace): void {
  const parts = asList(content);
  for (const [at, part] of parts.map(asObject).entries()) {
    if (isImage(part)) replace(parts, at, { text: kit.IMAGE_MARK });
    if (part.thoughtSignature !== undefined) continue;
    const result = asObject(part.functionResponse);
    const response = asObject(result.response);
    for (const key of ['output', 'error']) kit.cutOutput(response, key, replace);
    const attached = asObjects(result.parts);
    if (!attached.some(isImage)) continue;
    replace(
      result,
      'parts',
      attached.filter((item) => !isImage(item)),
    );
    // No text may stand among a result's own parts, so the mark goes into its output, if that leaves it too short to cut.
    const output = asText(response.output);
    if (output && output.length < SHORT_OUTPUT) replace(response, 'output', `${output}\n${kit.IMAGE_MARK}`);
  }
}

export function compact({ source }: Session<GeminiSource>, _context: unknown, store: Store): Rewrite {
  const paths = transcripts(source, store).flatMap(({ path, others = [] }) => [path, ...others]);
  return { files: paths.map((path) => ({ path, edit: CUTTING })) };
}
