// The handler for Goose, which keeps all sessions in one database. Its ids count up each day, and the id of a deleted
// session is given out again, so each session has the time when it was made as its birth.
import type { Handler, Session, Source } from '../../src/kit/index.ts';
import * as kit from '../../src/kit/index.ts';
import { asText } from '../../src/kit/index.ts';
import { MESSAGES } from './messages.ts';
import { claims, recognise } from './processes.ts';
import { databaseOf, dateOf, locate, lookalikes, oldFileOf, pointAt, sessionRow, sessions, usage } from './store.ts';
import { terminal } from './terminal.ts';

const reader = kit.sqliteStore({
  databases: (store) => [{ path: databaseOf(store) }],
  sessions,
  messages: MESSAGES,
  facts(source) {
    const { created_at, goose_mode } = sessionRow(source);
    return { began: dateOf(created_at), permissionMode: asText(goose_mode) };
  },
  usage,
  // Messages do not cascade.
  roots: { sessions: 'id', messages: 'session_id', usage_ledger: 'session_id' },
});

function reopen({ id, source }: Session, ...more: string[]): kit.Command {
  const mode = asText(sessionRow(source).goose_mode) ?? 'auto';
  return {
    program: 'goose',
    args: ['session', '--resume', '--session-id', id, '--history', ...more],
    // The variable that narrowed it is not set here.
    ...(mode !== 'auto' && { env: { GOOSE_MODE: mode } }),
  };
}

const startOn = (prompt: string): string[] => ['run', '--interactive', `--text=${prompt}`];

export const goose: Handler<Source, kit.SqliteTranscript> = {
  name: 'goose',
  command: 'goose',
  checked: { version: '1.52.0', how: 'run' },
  sessionVariable: 'AGENT_SESSION_ID',
  locate,
  pointAt,
  ...reader,
  summarise: (source) => kit.withTurnEnded(reader.summarise(source), source),
  lookalikes,
  // Goose's own delete command asks on the terminal, and leaves the sub-agents behind.
  owns: (session) => ({ ...reader.owns(session), paths: [oldFileOf(session.source)] }),
  recognise,
  claims,
  terminal,
  begin: ({ prompt, args }) => ({ program: 'goose', args: [...(prompt ? startOn(prompt) : ['session']), ...args] }),
  start: ({ prompt }) => ({ program: 'goose', args: startOn(prompt()) }),
  resume: (session) => reopen(session),
  fork: (session) => reopen(session, '--fork'),
};
