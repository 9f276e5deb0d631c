// The pi coding agent. It reads session formats 1 to 3.
import { basename, dirname } from 'node:path';
import type { FileSource, Session, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText } from '../../src/kit/index.ts';
import { messageOf, piDecoder } from './decoder.ts';
import { isNamesake, PROMPTED, pairAll } from './processes.ts';
import { discover, flatDirs, lookalikes } from './store.ts';
import { summarise } from './summary.ts';
import { terminal } from './terminal.ts';

/** The folder of a session that a project keeps for itself, outside the store. */
function projectDirOf({ path }: kit.Source, store: Store): string | undefined {
  return [store.dir, ...flatDirs(store)].some((dir) => kit.isWithin(path, dir)) ? undefined : dirname(path);
}

/** The header has the directory. So has the folder's name, unless all projects share one folder. */
function move({ source }: Session, { cwd }: kit.MoveOptions, store: Store): kit.Rewrite {
  const from = dirname(source.path);
  if (projectDirOf(source, store)) throw new kit.Failure(`it is in its project's own sessionDir, ${from}`);
  const own = `${store.dir}/sessions/--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`;
  const to = flatDirs(store).includes(from) ? from : own;
  const edit: kit.RecordEdit = {
    concerns: ({ opening }) => opening.includes('"session"'),
    apply(record, replace) {
      if (record.type !== 'session') return;
      replace(record, 'cwd', cwd);
      // The picker puts a fork under the file that it came from, which moves too.
      const parent = asText(record.parentSession);
      if (parent && dirname(parent) === from) replace(record, 'parentSession', `${to}/${basename(parent)}`);
    },
  };
  return { files: [{ path: source.path, to: `${to}/${basename(source.path)}`, edit }] };
}

const CUTTING: kit.RecordEdit = {
  concerns: kit.isLong,
  apply(record, replace) {
    const message = messageOf(record);
    if (message.role === 'user') kit.cutImages(message.content, replace);
    else if (message.role === 'bashExecution') kit.cutOutput(message, 'output', replace);
    else if (message.role === 'toolResult') {
      kit.cutOutput(message, 'content', replace);
      // The other details stay, since extensions keep their state there.
      kit.cutOutput(asObject(asObject(message.details).truncation), 'content', replace);
    }
  },
};

export const pi: kit.Handler<FileSource> = {
  name: 'pi',
  command: 'pi',
  checked: { version: '1.10.0', how: 'run' },
  sessionVariable: 'PI_SESSION_ID',
  toolVariables: ['AI_AGENT', 'PI_CODING_AGENT', 'PI_SESSION_FILE', PROMPTED],
  locate: (env) => kit.expandHome(env('PI_CODING_AGENT_DIR') ?? '~/.pi/agent', env('HOME') ?? ''),
  pointAt: (dir) => ({ PI_CODING_AGENT_DIR: dir, PI_CODING_AGENT_SESSION_DIR: null }),
  otherDirs: flatDirs,
  discover,
  lookalikes,
  ...kit.jsonl(piDecoder),
  summarise,
  eventsVersion: 1,
  transcripts: ({ path, stamp }) => [{ key: '', path, stamp, appendOnly: true }],
  owns: ({ source }, store) => ({ paths: source.files, storeDir: projectDirOf(source, store) }),
  terminal,
  move,
  compact: ({ source }) => ({ files: [{ path: source.path, edit: CUTTING }] }),
  // pi overwrites its command line with its name, so that even `pi install` looks like a session.
  recognise: kit.program({ path: /(^|\/)pi(-rpc)?$/, runtime: 'node', isNamesake }),
  claims: kit.claimsFrom({ session: [pairAll, kit.byResume], status: [kit.fromLastStep(piDecoder)] }),
  begin: ({ prompt, args }) =>
    prompt
      ? { program: 'pi', args: [...args, '--', prompt.replace(/^@/, ' @')], env: { [PROMPTED]: '1' } }
      : { program: 'pi', args: [...args] },
  fork: ({ source }) => ({ program: 'pi', args: ['--fork', source.path], env: { [PROMPTED]: '1' } }),
  start: ({ file, prompt }) => ({ program: 'pi', args: [`@${file}`, '--', prompt()] }),

  // By path, since pi takes an id for a prefix and opens the newest match.
  resume: ({ source, cwd }, options) => ({
    program: 'pi',
    args: ['--session', source.path],
    warning: options.cwd === cwd ? undefined : "pi goes on working in the session's own directory, unless that is gone",
  }),
};
