import { asNumber, asText, type Event, message, query, type Transcript, toolCall } from '../../src/kit/index.ts';
import { allMessages, type Message, partsOf, textIn } from './messages.ts';
import { timeOf } from './store.ts';

export interface CrushTranscript extends Transcript {
  /** The session's. */
  id: string;
}

export function* events(transcript: CrushTranscript): Generator<Event> {
  const [session = {}] = query(transcript.path, 'SELECT * FROM sessions WHERE id = ?', transcript.id);
  yield { type: 'facts', facts: { began: timeOf(session.created_at) } };

  let lastReply: Message | undefined;
  for (const item of allMessages(transcript)) {
    if (item.role === 'assistant') lastReply = item;
    yield* conversationOf(item);
  }

  // The token columns hold the last request alone. The cost is a running total, with that of the sub-agents in it.
  const costUsd = asNumber(session.cost);
  if (!costUsd || session.parent_session_id) return;
  const time = lastReply?.updated ?? timeOf(session.created_at);
  yield { type: 'usage', time, request: transcript.id, model: lastReply?.model, tokens: null, costUsd };
}

function conversationOf(item: Message): Event[] {
  const time = item.created;
  if (item.isSummary) return [{ type: 'compaction', time }];
  if (item.role === 'user') return message('prompt', time, textIn(item));
  return [
    ...message('reply', time, item.role === 'assistant' ? textIn(item) : undefined),
    ...partsOf(item, 'tool_call').map(({ name, input, id }) => toolCall(name, input, time, id)),
    ...partsOf(item, 'tool_result').map(({ tool_call_id, content, is_error }): Event => {
      const text = asText(content) ?? '';
      // A shell command that fails is no error to Crush, which only adds a line to its output.
      const failed = is_error === true || /^Exit code [1-9]\d*$/m.test(text);
      return { type: 'result', time, call: asText(tool_call_id), text, failed };
    }),
  ];
}
