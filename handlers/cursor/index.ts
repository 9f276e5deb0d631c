// The handler for Cursor, written from the formats of its CLI 2026.07 to 2026.10 and its editor 2.x to 3.27.
import { asPlainWord, Failure, type Handler, realPath, replayOption, type Transcript } from '../../src/kit/index.ts';
import { cliEvents, cliSummary, readMeta } from './cli.ts';
import { editorEvents, editorSummary } from './editor.ts';
import { mirrorEvents, mirrorSummary, subagentMirrors } from './mirror.ts';
import { claims, recognise } from './processes.ts';
import { type CursorSource, discover, lookalikes, otherDirs, owns } from './store.ts';

interface CursorTranscript extends Transcript, Pick<CursorSource, 'id' | 'kind'> {}

/** Modes that allow less than the one in which a chat would open. */
const NARROW_MODES = ['plan', 'ask'];

export const cursor: Handler<CursorSource, CursorTranscript> = {
  name: 'cursor',
  command: 'cursor-agent',
  checked: { version: '2026.10', how: 'format' },
  pointAt: (dir) => ({ CURSOR_CONFIG_DIR: dir }),
  otherDirs,
  discover,
  recognise,
  claims,
  owns,
  lookalikes,
  metered: false,
  eventsVersion: 1,
  begin: ({ prompt, args }) => ({ program: 'cursor-agent', args: [...args, ...asPlainWord(prompt)] }),
  start: ({ prompt }) => ({ program: 'cursor-agent', args: [prompt()] }),

  locate(env) {
    const config = env('XDG_CONFIG_HOME');
    return env('CURSOR_CONFIG_DIR') ?? (config ? `${config}/cursor` : `${env('HOME')}/.cursor`);
  },

  summarise(source, store) {
    if (source.kind === 'cli') return cliSummary(source, source.mirrors[0]);
    return source.kind === 'editor' ? editorSummary(source, store) : mirrorSummary(source);
  },

  transcripts({ id, kind, path, stamp }, store) {
    const delegated = kind === 'mirror' ? subagentMirrors(path, store) : [];
    return [{ key: '', path, stamp }, ...delegated].map((transcript) => ({ ...transcript, id, kind }));
  },

  events({ id, kind, path }, reading) {
    if (kind === 'cli') return cliEvents(path);
    return kind === 'editor' ? editorEvents(path, id) : mirrorEvents(path, reading);
  },

  resume({ id, source, cwd }, options, store) {
    const wayOut = `continue it with "agentps handoff ${id} --to cursor"`;
    if (source.kind === 'mirror') throw new Failure(`Cursor has kept only a transcript of this chat: ${wayOut}`);
    if (!source.root)
      throw new Failure(`Cursor's CLI cannot open an editor's chat: open it in the editor, or ${wayOut}`);
    // The CLI looks for a chat under a hash of its directory.
    if (cwd !== null && realPath(options.cwd) !== realPath(cwd))
      throw new Failure(`Cursor resumes a chat only in its own directory, ${cwd}: ${wayOut}`);
    const { mode } = readMeta(source.path);
    const narrowMode = NARROW_MODES.find((narrow) => narrow === mode);
    return {
      program: 'cursor-agent',
      args: [`--resume=${id}`, ...replayOption('--mode', narrowMode)],
      env: source.root === store.dir ? undefined : { CURSOR_CONFIG_DIR: source.root },
    };
  },
};
