// Puts a handler through the contract on a store's real sessions. It only reads.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type Instance, strictStoreOf } from '../../config/instances.ts';
import { guard } from '../../config/user-handlers/guard.ts';
import type { Workspace } from '../../config/workspace.ts';
import { lineageOf, newReading, transcriptsOf } from '../../inventory/conversation.ts';
import { takeInventory } from '../../inventory/inventory.ts';
import { ownedDataOf } from '../../inventory/owned.ts';
import { labelOf, type Row } from '../../inventory/row.ts';
import type { Handler, Reading, Store, Transcript } from '../../kit/handler.ts';
import { parseObject } from '../../kit/json.ts';
import { unique } from '../../model/collections.ts';
import { errorMessage, Failure } from '../../model/errors.ts';
import type { Event } from '../../model/event.ts';
import type { Session } from '../../model/session.ts';

export interface Verdict {
  rule: string;
  /** How many sessions it could be tried on. */
  tried: number;
  failures: string[];
}

interface Subject {
  row: Row;
  session: Session;
  handler: Handler;
  store: Store;
  /** Every session in the store, this one included. */
  sessions: readonly Session[];
}

interface Rule {
  rule: string;
  needs?: keyof Handler;
  /** Throws, with the reason, where the rule is broken. A `Failure` is a refusal, which the contract allows. */
  check(subject: Subject): void | Promise<void>;
}

/** The latest sessions show a handler's faults as well as all of them would. */
const MOST_SESSIONS = 50;

function insist(holds: boolean, complaint: string): void {
  if (!holds) throw new Error(complaint);
}

const read = ({ events }: Handler, transcript: Transcript, reading: Reading): Event[] => [
  ...(events?.(transcript, reading) ?? []),
];

const RULES: readonly Rule[] = [
  {
    rule: 'A session has an id of its own and a path that exists',
    check({ session, sessions }) {
      insist(sessions.filter(({ id }) => id === session.id).length === 1, 'another session has its id');
      insist(existsSync(session.source.path), 'its path does not exist');
    },
  },
  {
    rule: 'It is found when asked for alone, with the same stamp',
    async check({ session: { id, source }, handler, store }) {
      const again = await handler.discover(store, (other) => other === id || other === source.id);
      insist(
        again.some((other) => other.id === source.id && other.stamp === source.stamp),
        'it was left out, or its stamp changed with no write',
      );
    },
  },
  {
    rule: 'Its summary is the same each time',
    async check({ session: { source }, handler, store }) {
      const summaries = [await handler.summarise(source, store), await handler.summarise(source, store)];
      insist(isDeepStrictEqual(summaries[0], summaries[1]), 'two summaries differ');
    },
  },
  {
    rule: 'Its events are well formed, and the same each time',
    needs: 'events',
    check({ row, session, handler, store }) {
      const transcripts = transcriptsOf(row.instance, session, store);
      insist(unique(transcripts.map(({ key }) => key)).length === transcripts.length, 'two transcripts share a key');
      for (const transcript of [...transcripts, ...lineageOf(row.instance, session, store)]) {
        const whole = (): Event[] => read(handler, transcript, newReading(transcript, true));
        insist(isDeepStrictEqual(whole(), whole()), 'two readings differ');
      }
    },
  },
  {
    rule: 'A transcript that only grows gives the same events when it is read in two parts',
    needs: 'events',
    check({ row, session, handler, store }) {
      for (const transcript of transcriptsOf(row.instance, session, store).filter(({ appendOnly }) => appendOnly)) {
        const first = newReading(transcript, false);
        const whole = read(handler, transcript, first);
        const second = { ...newReading(transcript, false), until: first.offset / 2 };
        const start = read(handler, transcript, second);
        const state = { ...parseObject(JSON.stringify(second.state)) };
        const rest = read(handler, transcript, { ...second, state, until: Infinity });
        insist(isDeepStrictEqual([...start, ...rest], whole), 'the parts do not add up to the whole');
      }
    },
  },
  {
    rule: 'It has a command to resume it, or a reason why not',
    needs: 'resume',
    async check({ session, handler, store }) {
      await handler.resume?.(session, { cwd: session.cwd ?? '/', installedVersion: async () => null }, store);
    },
  },
  {
    rule: "Deleting it would take its own record, and no other session's file",
    needs: 'owns',
    async check({ row, session, sessions }) {
      const { files, rows } = await ownedDataOf(row);
      const taken = new Set(files.map(({ path }) => path));
      insist(taken.has(session.source.path) || rows.length > 0, 'its main file would stay');
      insist(!sessions.some((other) => other !== session && taken.has(other.source.path)), 'another session would go');
    },
  },
];

export async function checkConformance(workspace: Workspace, original: Instance): Promise<Verdict[]> {
  // An edition of its own keeps cached summaries from standing in for the handler's answers.
  const instance = { ...original, handler: guard(original.handler, `check ${Date.now()}`) };
  const { rows, problems } = await takeInventory({ ...workspace, instances: [instance] });
  const [{ handler }, store] = [instance, strictStoreOf(instance)];
  const sessions = rows.flatMap(({ session }) => session ?? []);
  // A running session changes between two looks.
  const subjects = rows
    .flatMap((row) => (row.session && !row.live ? { row, session: row.session, handler, store, sessions } : []))
    .sort((a, b) => b.session.lastUsed - a.session.lastUsed)
    .slice(0, MOST_SESSIONS);

  const failures = problems.map(({ message }) => message);
  if (subjects.length === 0) failures.push(`${instance.dir} holds no past session to try it on`);
  const verdicts: Verdict[] = [{ rule: 'The store is listed without trouble', tried: sessions.length, failures }];
  for (const { rule, check } of RULES.filter(({ needs }) => !needs || handler[needs])) {
    const verdict: Verdict = { rule, tried: subjects.length, failures: [] };
    for (const subject of subjects) {
      try {
        await check(subject);
      } catch (error) {
        if (!(error instanceof Failure)) verdict.failures.push(`${labelOf(subject.row)}: ${errorMessage(error)}`);
      }
    }
    verdicts.push(verdict);
  }
  return verdicts;
}
