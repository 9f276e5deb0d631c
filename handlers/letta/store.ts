// Finds the conversations of Letta's local backend. Each has a folder, whose name is its key in base64.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Environment, Store } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asText } from '../../src/kit/index.ts';
import { headerOf, timeOf } from '../pi/decoder.ts';
import * as records from './records.ts';

export interface LettaSource extends kit.FileSource {
  /** Letta's own names for the conversation and for its agent. */
  conversation: string;
  agent?: string;
  created?: number;
  isSubagent: boolean;
}

const configDir = (env: Environment): string => env('LETTA_CONFIG_DIR') ?? `${env('HOME') ?? ''}/.letta`;

export const locate = (env: Environment): string =>
  env('LETTA_LOCAL_BACKEND_DIR') ?? `${configDir(env)}/lc-local-backend`;

/** The terminal interface keeps a second transcript, for its memory. */
export const secondTranscripts = ({ env }: Store): string =>
  env('LETTA_TRANSCRIPT_ROOT') ?? `${configDir(env)}/transcripts`;

const KEY = /^(?:conversation:([\w-]+)|default:([\w-]+))$/;
const MESSAGES = 'messages.jsonl';

export function discover(store: Store, wanted: (id: string) => boolean): LettaSource[] {
  return kit.listNames(store, `${store.dir}/conversations`).flatMap((name): LettaSource | [] => {
    const [key, conversation = 'default', owner] = KEY.exec(Buffer.from(name, 'base64url').toString()) ?? [];
    const id = records.idOf(conversation, owner);
    const folder = `${store.dir}/conversations/${name}`;
    const paths = [`${folder}/${MESSAGES}`, `${folder}/conversation.json`];
    const source = key && wanted(id) && kit.filesSource(store, { id, place: '' }, paths);
    if (!source) return [];

    const about = kit.readOptionalObject(`${folder}/conversation.json`);
    const agent = owner ?? asText(about.agent_id)?.match(/^[\w-]+$/)?.[0];
    const hasSecond = agent && existsSync(`${secondTranscripts(store)}/${agent}/${conversation}`);
    const known: kit.Summary = {
      title: asText(about.summary),
      origin: hasSecond ? 'terminal' : undefined,
      contextWindow: asNumber(about.context_window_limit ?? asObject(about.model_settings).context_window_limit),
      hidden: about.archived === true ? 'archived' : undefined,
    };
    const isSubagent = about.hidden === true || about.is_subagent === true;
    const created = kit.asTime(about.created_at) ?? headerTimeOf(source);
    // A deleted conversation's number is given out again, and a default one is made again.
    return { ...source, birth: created?.toString(), known, conversation, agent, created, isSubagent };
  });
}

/** The same time, for the moment in which Letta rewrites the other file. */
function headerTimeOf(source: kit.Source): number | undefined {
  try {
    return hasMessages(source) ? timeOf(kit.withLines(source.path, headerOf)) : undefined;
  } catch {
    // Its summary reports a file that cannot be read.
    return undefined;
  }
}

export const hasMessages = ({ path }: kit.Source): boolean => path.endsWith(MESSAGES);

export function summarise(source: LettaSource, store: Store): kit.Summary {
  if (!hasMessages(source)) return { hidden: 'empty', lastUsed: source.created };
  const name = Buffer.from(source.agent ?? '').toString('base64url');
  const agent = kit.readOptionalObject(`${store.dir}/agents/${name}.json`);
  // Most kinds of sub-agent are agents of their own, and work in their default conversation.
  const isSubagent = source.isSubagent || agent.hidden === true || kit.asTexts(agent.tags).includes('role:subagent');
  const contextWindow = asNumber(asObject(agent.model_settings).context_window_limit);
  return { ...kit.withLines(source.path, (file) => records.summarise(file, isSubagent)), contextWindow };
}

/** An agent's settings and memory outlive its conversations. */
export function pathsOf({ path, agent, conversation }: LettaSource, store: Store): string[] {
  return [path, dirname(path), ...(agent ? [`${secondTranscripts(store)}/${agent}/${conversation}`] : [])];
}
