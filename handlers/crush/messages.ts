// Decodes Crush's messages, and what a session has cost.
import type { Event, Fields, Source } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asNumber, asObject, asObjects, asText } from '../../src/kit/index.ts';
import { sessionRow, timeOf } from './store.ts';

export interface CrushMessage extends kit.StoredMessage {
  created: number | undefined;
  updated: number | undefined;
  provider: string | undefined;
  parts(type: string): Fields[];
}

export const MESSAGES: kit.MessageTable<CrushMessage> = {
  // Many messages share a second.
  table: () => ({ name: 'messages', order: ['rowid'] }),
  kinds: kit.kinds(
    `user assistant tool system part/text part/reasoning part/image_url part/binary part/tool_call part/tool_result
     part/finish part/shell_command`,
    ({ role, parts }) => [
      role,
      ...asObjects(kit.parseJson(parts)).map(({ type }) => `part/${asText(type) ?? 'untyped'}`),
    ],
  ),
  decode(row) {
    const [created, updated] = [timeOf(row.created_at), timeOf(row.updated_at)];
    const all = asObjects(kit.parseJson(row.parts));
    const parts = (type: string): Fields[] =>
      all.filter((part) => part.type === type).map(({ data }) => asObject(data));
    const events = (): Event[] =>
      row.is_summary_message ? [{ type: 'compaction', time: created }] : eventsOf(row.role, parts, created);
    return {
      role: row.role,
      model: asText(row.model),
      provider: asText(row.provider),
      time: kit.latestOf(created, updated),
      created,
      updated,
      parts,
      events,
      turnEnd: () => turnEndOf(row.role, parts),
    };
  },
};

/** By the reason for which a reply finished. Any other leaves the turn open. */
const TURN_ENDS = new Map<unknown, kit.TurnEnd>([
  ['end_turn', 'done'],
  ['max_tokens', 'done'],
  ['error', 'failed'],
  ['canceled', 'interrupted'],
  ['permission_denied', 'interrupted'],
]);

function turnEndOf(role: unknown, parts: CrushMessage['parts']): kit.TurnEnd | null | undefined {
  if (role === 'assistant') return TURN_ENDS.get(parts('finish')[0]?.reason) ?? null;
  return role === 'user' && parts('shell_command').length === 0 ? null : undefined;
}

/** Crush makes an attachment of a paste that has more than ten lines. */
function pastedText({ Path, Data }: Fields): string | [] {
  return /^paste_\d+\.txt$/.test(asText(Path) ?? '') ? Buffer.from(asText(Data) ?? '', 'base64').toString() : [];
}

/** Crush writes this as the user, to go on after it has summarised a conversation. */
const CONTINUATION = /^The previous session was interrupted because it got too long, /;

function eventsOf(role: unknown, parts: CrushMessage['parts'], time: number | undefined): Event[] {
  const text = kit.textOf(parts('text'));
  if (role === 'user' && CONTINUATION.test(text ?? '')) return [];
  if (role === 'user')
    return kit.message('prompt', time, [text, ...parts('binary').flatMap(pastedText)].filter(Boolean).join('\n'));
  return [
    ...kit.message('reply', time, role === 'assistant' ? text : undefined),
    ...parts('tool_call').map(({ name, input, id }) => kit.toolCall(name, input, time, id)),
    ...parts('tool_result').map(({ tool_call_id, content, is_error }) => {
      // A shell command that fails is no error to Crush, which only adds a line to its output.
      const failed = is_error === true || /^Exit code [1-9]\d*$/m.test(asText(content) ?? '');
      return kit.toolResult(tool_call_id, asText(content), failed, time);
    }),
  ];
}

/** The token columns hold the last request alone. The cost is a running total, with that of the sub-agents in it. */
export function usage(source: Source): Event[] {
  const { cost, parent_session_id, created_at } = sessionRow(source);
  const costUsd = asNumber(cost);
  if (!costUsd || parent_session_id) return [];
  const total = { type: 'usage', request: source.id, tokens: null, costUsd, time: timeOf(created_at) } as const;
  for (const { role, updated = total.time, model, provider } of kit.latestMessages(MESSAGES, source))
    if (role === 'assistant') return [{ ...total, time: updated, model, provider }];
  return [total];
}
