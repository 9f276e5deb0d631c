import { basename } from 'node:path';
import {
  asObject,
  cutImages,
  cutOutput,
  type FileChange,
  isLong,
  type MoveOptions,
  newHash,
  type RecordEdit,
  type Rewrite,
  type Session,
  type Store,
} from '../../src/kit/index.ts';
import { agentsOf, type KimiSource, wireOf } from './store.ts';

function workspaceOf(cwd: string): string {
  const trim = (text: string): string => text.replace(/^-+|-+$/g, '');
  const path = cwd.replaceAll('\\', '/');
  const slug = trim(
    trim(
      basename(path)
        .toLowerCase()
        .replace(/[^a-z0-9._-]+/g, '-'),
    ).slice(0, 40),
  );
  return `wd_${/^\.{0,2}$/.test(slug) ? 'workspace' : slug}_${newHash().update(path).digest('hex').slice(0, 12)}`;
}

const editWires = (folder: string, store: Store, edit: RecordEdit): FileChange[] =>
  agentsOf(folder, store).map((agent) => ({ path: wireOf(folder, agent), edit }));

export function move({ id, source }: Session<KimiSource>, { cwd }: MoveOptions, store: Store): Rewrite {
  const workspace = workspaceOf(cwd);
  const to = `${store.dir}/sessions/${workspace}/${id}`;
  const state: RecordEdit = {
    apply(record, replace) {
      replace(record, 'cwd', cwd);
      for (const [name, agent] of Object.entries(asObject(record.agents)))
        replace(asObject(agent), 'homedir', `${to}/agents/${name}`);
    },
  };
  // Kimi refuses to load an agent that is bound to another workspace than its session's.
  const binding: RecordEdit = {
    concerns: ({ opening }) => opening.includes('"runtime.set_binding"'),
    apply(record, replace) {
      if (record.type === 'runtime.set_binding') replace(record, 'workspaceId', workspace);
    },
  };
  return {
    files: [
      { path: source.folder, to },
      { path: `${source.folder}/state.json`, edit: state },
      ...editWires(source.folder, store, binding),
    ],
    // Its index reads a session that it knows again only when told to.
    staleMarks: [`${store.dir}/sessions/.index-dirty/${id}.0`],
  };
}

const CUTTING: RecordEdit = {
  concerns: isLong,
  apply(record, replace) {
    const event = asObject(record.event);
    if (event.type === 'tool.result') cutOutput(asObject(event.result), 'output', replace);
    cutImages(record.input, replace);
    // The mirror of a turn wraps its messages once more.
    const message = asObject(asObject(record.message).message ?? record.message);
    if (message.role === 'tool') cutOutput(message, 'content', replace);
    else if (message.role === 'user') cutImages(message.content, replace);
  },
};

export function compact({ source }: Session<KimiSource>, _context: unknown, store: Store): Rewrite {
  return { files: editWires(source.folder, store, CUTTING) };
}
