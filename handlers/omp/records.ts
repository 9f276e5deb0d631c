// Reads oh-my-pi's records. They are pi's, after a first line that holds the title and is rewritten in place.
import type { Event, Fields, LineFile } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText } from '../../src/kit/index.ts';
import { decoderFor, headerOf, messageOf, PI, parentFileOf } from '../pi/decoder.ts';
import { idOfFile } from '../pi/store.ts';
import { summariseEntries } from '../pi/summary.ts';

/** What the agent says in the user's place, such as a sub-agent's task, is marked so. A skill is a record of its own. */
function typedPrompt(record: Fields): string | undefined {
  if (record.type === 'custom_message') {
    const { name, args, prompt } = asObject(record.details);
    const isTyped = record.customType === 'skill-prompt' && record.attribution === 'user';
    return isTyped ? (asText(prompt) ?? `/skill:${asText(name) ?? ''} ${asText(args) ?? ''}`.trim()) : undefined;
  }
  const { attribution = 'user', synthetic } = messageOf(record);
  return attribution === 'user' && !synthetic ? PI.typedPrompt(record) : undefined;
}

/** An edit names each file before its changes, with a tag for the version that it saw. */
const EDITED_FILE = /^\[(.+)#[0-9A-Fa-f]{4}\]$/gm;

function toolCall(name: unknown, input: unknown, time?: number, id?: unknown): kit.ToolCall {
  const call = kit.toolCall(name, input, time, id);
  const { input: patch, tasks, code } = asObject(input);
  const edited = name === 'edit' ? Array.from(asText(patch)?.matchAll(EDITED_FILE) ?? [], ([, path = '']) => path) : [];
  const delegated = kit.asTexts(asObjects(tasks).map(({ task, assignment }) => task ?? assignment)).join('\n');
  return {
    ...call,
    subject: call.subject ?? asText(delegated) ?? asText(code),
    paths: edited.length > 0 ? kit.unique(edited) : call.paths,
  };
}

const entries = decoderFor({
  ...PI,
  typedPrompt,
  toolCall,
  kinds: `title title_change model_usage service_tier_change session_init mode_change ttsr_injection credential_pin
    reset_boundary mcp_tool_selection message/developer message/fileMention message/pythonExecution`,
});

/** The tier is chosen for each family of models. */
function tierOf(chosen: unknown, model = ''): kit.Tier | undefined {
  const family = /claude/.test(model) ? 'anthropic' : /gemini/.test(model) ? 'google' : 'openai';
  const tier = kit.asTier(asObject(chosen)[family] ?? chosen);
  return family === 'anthropic' && tier === 'priority' ? 'fast' : tier;
}

export const decoder: kit.Decoder = {
  ...entries,
  follow(transcript, reading) {
    const follow = entries.follow?.(transcript, reading);
    const { state } = reading;
    const withTier = (event: Event): Event =>
      event.type === 'usage' && state.tiers ? { ...event, tier: tierOf(state.tiers, event.model) } : event;
    return (decoded) => {
      if (decoded.record.type === 'service_tier_change') state.tiers = decoded.record.serviceTier;
      return (follow?.(decoded) ?? []).map(withTier);
    };
  },
};

/** Before the title had a line of its own, the header was written again. Since then the header's goes stale. */
const titleOf = (file: LineFile): string | undefined =>
  asText(kit.findRecord(file.head(), '{', (first) => first)?.title);

export function summarise(file: LineFile): kit.Summary {
  const summary = summariseEntries(file, decoder, titleOf(file));
  // A fork names its origin by id, and a branch by file.
  const origin = parentFileOf(headerOf(file) ?? {});
  return { ...summary, forkedFrom: origin && (idOfFile(origin) ?? origin) };
}
