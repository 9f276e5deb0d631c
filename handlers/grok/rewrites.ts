import {
  asObject,
  asObjects,
  cutImages,
  cutOutput,
  IMAGE_MARK,
  isBulky,
  isLong,
  type RecordEdit,
  type Rewrite,
  type Session,
} from '../../src/kit/index.ts';
import type { GrokSource } from './store.ts';
import { updateOf } from './updates.ts';

const CUTTING_UPDATES: RecordEdit = {
  concerns: isLong,
  apply(record, replace) {
    const { kind, body } = updateOf(record);
    const isOutput = kind === 'tool_call_update';
    for (const item of isOutput ? asObjects(body.content) : kind === 'user_message_chunk' ? [body] : []) {
      const block = asObject(item.content);
      if (block.type === 'text' && isOutput) cutOutput(block, 'text', replace);
      else if (block.type === 'image' && isBulky(block)) replace(item, 'content', { type: 'text', text: IMAGE_MARK });
    }
  },
};

const CUTTING_CHAT: RecordEdit = {
  concerns: isLong,
  apply(record, replace) {
    if (record.type === 'tool_result') cutOutput(record, 'content', replace);
    else if (record.type === 'user') cutImages(record.content, replace);
  },
};

export function compact(session: Session<GrokSource>): Rewrite {
  const files = [session, ...session.subagents].flatMap(({ source }) => [
    { path: `${source.folder}/updates.jsonl`, edit: CUTTING_UPDATES },
    { path: `${source.folder}/chat_history.jsonl`, edit: CUTTING_CHAT },
  ]);
  return { files };
}
