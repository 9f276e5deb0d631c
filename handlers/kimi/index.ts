// Kimi Code. Sessions of the older kimi-cli are listed once `kimi migrate` has imported them.
// It takes no first prompt. `kimi -p` and a resume would do, but would leave it running commands without asking.
import { basename } from 'node:path';
import type { RecordEdit, Rewrite, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject } from '../../src/kit/index.ts';
import { decoder, type KimiTranscript, modeOf } from './decoder.ts';
import { byTitle, fromWires, lastTurnOf } from './processes.ts';
import { discover, type KimiSession, type KimiSource, lookalikes, summarise, transcripts, wireOf } from './store.ts';
import { terminal } from './terminal.ts';

function workspaceOf(cwd: string): string {
  const trim = (text: string): string => text.replace(/^-+|-+$/g, '');
  const path = cwd.replaceAll('\\', '/');
  const name = basename(path).toLowerCase();
  const slug = trim(trim(name.replace(/[^a-z0-9._-]+/g, '-')).slice(0, 40));
  return `wd_${/^\.{0,2}$/.test(slug) ? 'workspace' : slug}_${kit.newHash().update(path).digest('hex').slice(0, 12)}`;
}

const editWires = (folder: string, store: Store, edit: RecordEdit): kit.FileChange[] =>
  kit.listNames(store, `${folder}/agents`).map((agent) => ({ path: wireOf(folder, agent), edit }));

function move({ id, source: { folder } }: KimiSession, { cwd }: kit.MoveOptions, store: Store): Rewrite {
  const workspace = workspaceOf(cwd);
  const to = `${store.dir}/sessions/${workspace}/${id}`;
  const state: RecordEdit = {
    apply(record, replace) {
      replace(record, 'cwd', cwd);
      if (record.workDir) replace(record, 'workDir', cwd);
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
    files: [{ path: folder, to }, { path: `${folder}/state.json`, edit: state }, ...editWires(folder, store, binding)],
    // Its index reads a session that it knows again only when told to.
    staleMarks: [`${store.dir}/sessions/.index-dirty/${id}.0`],
  };
}

const CUTTING: RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const event = asObject(record.event);
    if (event.type === 'tool.result') kit.cutOutput(asObject(event.result), 'output', replace);
    kit.cutImages(record.input, replace);
    // The mirror of a turn wraps its messages once more.
    const message = asObject(asObject(record.message).message ?? record.message);
    if (message.role === 'tool') kit.cutOutput(message, 'content', replace);
    else if (message.role === 'user') kit.cutImages(message.content, replace);
  },
};

export const kimi: kit.Handler<KimiSource, KimiTranscript> = {
  name: 'kimi',
  command: 'kimi',
  checked: { version: '2.1.0', how: 'run' },
  ...kit.storeDir('KIMI_CODE_HOME', '~/.kimi-code'),
  discover,
  summarise,
  transcripts,
  lookalikes,
  eventsVersion: 2,
  terminal,
  move,
  compact: ({ source }, _context, store) => ({ files: editWires(source.folder, store, CUTTING) }),
  // Kimi passes over a line of its index whose folder is gone. Its own delete leaves the input history too.
  owns: ({ source }) => ({ paths: [source.folder] }),
  recognise: kit.program({ path: /(^|\/)kimi(-code)?$/, runtime: 'node', headless: '-p --prompt' }),
  claims: kit.claimsFrom({
    session: [byTitle, kit.bySoleWriter(lastTurnOf), kit.byResume, kit.withoutSession],
    status: [fromWires],
    // A tool's command runs in a process session of its own, and survives Kimi.
    leavesTools: true,
  }),

  *events(transcript, reading) {
    if (transcript.forked && reading.offset === 0) yield { type: 'facts', facts: { began: transcript.forked } };
    yield* kit.jsonl(decoder).events(transcript, reading);
  },

  fork(session, options) {
    kit.requireOwnDirectory(session, options, 'kimi');
    return {
      copy: { program: 'kimi', args: ['fork', session.id, '--yes'] },
      idIn: (output) => /^Forked to (\S+)/m.exec(output)?.[1],
    };
  },

  resume(session, options) {
    kit.requireOwnDirectory(session, options, 'kimi');
    const { path, folder } = session.source;
    const mode = path === wireOf(folder) && kit.lastRecord(path, '"permission.set_mode"', modeOf);
    const warning = mode === 'auto' ? 'this session is in Never Ask mode, as `kimi -p` leaves one' : undefined;
    return { program: 'kimi', args: ['--session', session.id], warning };
  },
};
