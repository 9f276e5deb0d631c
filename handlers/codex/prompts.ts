// Tells what a person typed from what Codex and its editors send in their name.
import type { Fields } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asObject, asObjects, asText } from '../../src/kit/index.ts';

const INJECTED_TAGS = `environment_context user_instructions user_action user_shell_command turn_aborted INSTRUCTIONS
  skill subagent_notification goal_context codex_internal_context recommended_plugins hook_prompt`;
const INJECTED = new RegExp(String.raw`^\s*(# AGENTS\.md instructions|<(${kit.wordsOf(INJECTED_TAGS).join('|')})[ >])`);

/** An editor or the desktop app puts open files, selections and comments first, under headings or in tags. */
const PREAMBLE = /^\s*(?:# |<[\w-]+[ >])[\s\S]*\n## My request(?: for Codex)?:\s*/;
const PREAMBLE_START = /^\s*# (Context from my IDE setup|Files mentioned by the user):/;

/** Where the request is empty, the comments in its preamble are all that the person wrote. */
function withoutPreamble(text: string): string {
  const preamble = PREAMBLE.exec(text)?.[0];
  return (preamble && text.slice(preamble.length).trimEnd()) || text;
}

const typedPart = (text: string | undefined): string | undefined =>
  text && !INJECTED.test(text) ? withoutPreamble(text) : undefined;

/** The first prompt as Codex's database has it, which may end within the preamble. */
export function storedPrompt(text: string | undefined): string | undefined {
  const typed = typedPart(text);
  return typed && !PREAMBLE_START.test(typed) ? typed : undefined;
}

/** The prompt in a message as the model got it. */
export function promptInMessage({ role, content }: Fields): string | undefined {
  if (role !== 'user') return undefined;
  const own = asObjects(content).filter(({ text }) => !INJECTED.test(asText(text) ?? ''));
  return typedPart(kit.textOf(typeof content === 'string' ? content : own));
}

export function typedPrompt(record: Fields): string | undefined {
  // 0.20 has no envelope.
  if (record.type === 'message') return promptInMessage(record);
  if (record.type !== 'event_msg') return undefined;
  const payload = asObject(record.payload);
  if (payload.type === 'user_message') return typedPart(asText(payload.message));
  // The model can set a goal too, but only within a turn.
  const goal = payload.type === 'thread_goal_updated' && !payload.turnId && asText(asObject(payload.goal).objective);
  if (goal) return `/goal ${goal}`;
  const item = asObject(payload.item);
  const isPrompt = payload.type === 'item_completed' && item.type === 'UserMessage';
  return isPrompt ? typedPart(kit.textOf(item.content)) : undefined;
}
