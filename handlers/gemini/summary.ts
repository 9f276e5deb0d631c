import { asText, asTime, type Fields, latestOf, type Summary } from '../../src/kit/index.ts';
import { type Chat, isConversation, readChat, typedPrompt } from './chat.ts';
import type { GeminiSource } from './store.ts';

/** The messages of a session's files, newest first. The newest file may hold none, so no single one will do. */
export function latestMessages(chats: readonly Chat[]): Fields[] {
  const messages = chats.flatMap(({ latest }) => latest);
  return chats.length > 1 ? messages.sort((a, b) => (asTime(b.timestamp) ?? 0) - (asTime(a.timestamp) ?? 0)) : messages;
}

export function summarise({ files }: GeminiSource): Summary {
  const chats = files.map(readChat);
  const header = chats.find((chat) => chat.header)?.header;
  const messages = latestMessages(chats).filter(isConversation);
  return {
    id: asText(header?.sessionId),
    title: chats.find(({ summary }) => summary)?.summary ?? messages.map(typedPrompt).find(Boolean),
    model: messages.map(({ model }) => asText(model)).find(Boolean),
    // Another session's start-up writes this one's summary, so the mtime says nothing.
    lastUsed:
      messages.map(({ timestamp }) => asTime(timestamp)).reduce((a, b) => latestOf(a, b), undefined) ??
      asTime(header?.lastUpdated),
    parent: header?.kind === 'subagent' ? 'unknown' : undefined,
    hidden: chats.some(({ hasMessages }) => hasMessages) ? undefined : 'empty',
  };
}
