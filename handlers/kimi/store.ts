// Finds and summarises Kimi's sessions. Each is a folder, with a state file and a wire file for each of its agents.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Fields, Store, Summary } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asText, asTime } from '../../src/kit/index.ts';
import { decoder, type KimiTranscript } from './decoder.ts';

export interface KimiSource extends kit.Source {
  folder: string;
}

export type KimiSession = kit.Session<KimiSource>;

export const wireOf = (folder: string, agent = 'main'): string => `${folder}/agents/${agent}/wire.jsonl`;
export const stateFile = (folder: string): Fields => kit.readOptionalObject(`${folder}/state.json`);
export const subagentsOf = (folder: string, store: Store): string[] =>
  kit.listNames(store, `${folder}/agents`).filter((name) => name !== 'main');

/** The folders are scanned, since the paths in Kimi's index break when a home moves. */
export function discover(store: Store, wanted: (id: string) => boolean): KimiSource[] {
  return kit.findPaths(store, store.dir, 'sessions/*/{id}', { id: /ses(sion)?_.*/, wanted }).flatMap((match) => {
    const source = kit.filesSource(store, match, [wireOf(match.path), `${match.path}/state.json`]);
    return source ? { ...source, folder: match.path } : [];
  });
}

export function transcripts({ folder }: KimiSource, store: Store): KimiTranscript[] {
  const { forkedFrom, createdAt } = stateFile(folder);
  return [undefined, ...subagentsOf(folder, store)]
    .flatMap((subagent) => kit.fileTranscript(store, wireOf(folder, subagent), { subagent }))
    .map((transcript) => ({ ...transcript, forked: forkedFrom ? asTime(createdAt) : undefined }));
}

/** /new makes a session at once, and it can stay empty. */
export function summarise({ id, folder, path }: KimiSource, store: Store): Summary {
  const { cwd, workDir, title, lastPrompt, archived, forkedFrom, createdAt } = stateFile(folder);
  const latest: Summary = path === wireOf(folder) ? fromWire(path, asTime(createdAt)) : { hidden: 'empty' };
  // Only the terminal interface records a last prompt. An import says nothing of how it began.
  const isOwn = id.startsWith('session_') && !forkedFrom && latest.hidden !== 'empty';
  // A fork of an untitled session is named after the other's id, which says less than a prompt.
  const name = title === `Fork: ${asText(forkedFrom)}` ? undefined : asText(title);
  return {
    ...latest,
    cwd: asText(cwd) ?? asText(workDir) ?? workspaceRootOf(folder, store) ?? directoryIn(id, folder, store),
    origin: isOwn ? (lastPrompt === undefined ? 'headless' : 'terminal') : undefined,
    forkedFrom: asText(forkedFrom),
    title: name ?? latest.title ?? asText(lastPrompt),
    hidden: archived === true ? 'archived' : name ? undefined : latest.hidden,
  };
}

/** Early releases recorded no requests, and so only the user's alias for the model. */
function fromWire(path: string, began: number | undefined): Summary {
  return kit.withLines(path, (file) => {
    const latest = kit.summariseTail(file, decoder, began);
    return {
      ...latest,
      model: latest.model ?? kit.findRecord(file.tail(), '"usage.record"', (it) => asText(it.model)),
    };
  });
}

const indexLines = kit.cachedById(
  (path) => kit.readOptional(path).split('\n'),
  (line) => kit.parseObject(line).sessionId,
);

/** The first releases have the directory only in the index, or among the settings at the head of the wire. */
function directoryIn(id: string, folder: string, store: Store): string | undefined {
  const entries = indexLines(`${store.dir}/session_index.jsonl`, store, [id]).map(kit.parseObject);
  const indexed = asText(entries.findLast(({ workDir }) => workDir)?.workDir);
  if (indexed || !existsSync(wireOf(folder))) return indexed;
  return kit.withLines(wireOf(folder), (file) =>
    kit.findRecord(file.head(), '"config.update"', ({ cwd }) => asText(cwd)),
  );
}

function workspaceRootOf(folder: string, store: Store): string | undefined {
  const { workspaces } = kit.readOptionalObject(`${store.dir}/workspaces.json`);
  return asText(asObject(asObject(workspaces)[basename(dirname(folder))]).root);
}

/** Wire files where no session has them, and the sessions of the older kimi-cli that have not been imported. */
export function lookalikes(store: Store): kit.Lookalike[] {
  const sessions = discover(store, () => true);
  const folders = new Set(sessions.map(({ folder }) => folder));
  const stray = kit
    .filesUnder(store, `${store.dir}/sessions`, /(^|\/)(wire|context)\.jsonl$/)
    .filter(({ path }) => !folders.has(path.replace(/\/agents\/[^/]+\/wire\.jsonl$/, '')));
  const ids = new Set(sessions.map(({ id }) => id));
  const older = store.env('KIMI_SHARE_DIR') ?? `${store.env('HOME')}/.kimi`;
  const waiting = kit
    .findPaths(store, older, 'sessions/*/{id}/context.jsonl')
    .filter(({ id, path }) => !ids.has(`ses_${id}`) && existsSync(path) && kit.statFile(store, path)?.size)
    .map(({ path }) => ({ path, why: 'is from the older kimi-cli, and is read once "kimi migrate" has imported it' }));
  return [...stray, ...waiting];
}
