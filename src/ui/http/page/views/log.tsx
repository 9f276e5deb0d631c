// What was done, by day and repository, the latest day first.
import type { VNode } from 'preact';
import { asObjects, asText, asTexts, type Fields } from '../../../../kit/json.ts';
import { groupBy, unique } from '../../../../model/collections.ts';
import { abridge, oneLine, plural } from '../../../../model/text.ts';
import { MINUTE } from '../../../../model/time.ts';
import { linkTo, queryOf } from '../address.ts';
import { useLoaded } from '../loading.ts';
import { costNotes, costOf, sessionOf } from '../session.ts';
import { dayName, lastDays } from './days.ts';
import { Filters, filterParams, usePlaces } from './filters.tsx';
import { Choices, chosenOf, Figures, fromHome, Notes, Notices } from './parts.tsx';

const MOST_SHOWN = 8;
const LONGEST_LINE = 240;

function listOf(texts: readonly string[]): VNode | null {
  if (texts.length === 0) return null;
  return (
    <ul>
      {texts.slice(0, MOST_SHOWN).map((text, at) => (
        <li key={at}>{oneLine(abridge(text, LONGEST_LINE))}</li>
      ))}
      {texts.length > MOST_SHOWN && <li class="quiet">and {texts.length - MOST_SHOWN} more</li>}
    </ul>
  );
}

function SessionLog({ log }: { log: Fields }): VNode {
  const { selector, title, agent, branch } = sessionOf(log);
  const overlapText = ({ agent, short_id, files }: Fields): string =>
    `${agent} ${short_id} also wrote ${asTexts(files).join(', ')}`;
  return (
    <article class="logged">
      <a class="title" href={linkTo('sessions', selector)}>
        {title}
      </a>
      <p class="about">
        <span class="agent">{agent}</span>
        {branch && <span class="branch">{branch}</span>}
        <span class="numbers">{Boolean(log.requests) && costOf(log)}</span>
      </p>
      <Figures
        kind="facts"
        entries={[
          ['Asked', listOf(asObjects(log.prompts).map(({ text }) => String(text)))],
          ['Wrote', listOf(asTexts(log.files))],
          ['Committed', listOf(asObjects(log.commits).map(({ hash, subject }) => `${hash ?? ''} ${subject}`))],
          ['Overlap', listOf(asObjects(log.overlaps).map(overlapText))],
        ]}
      />
    </article>
  );
}

const Entry = ({ entry }: { entry: Fields }): VNode => (
  <section class="entry">
    <h3 class="heading">
      {fromHome(asText(entry.directory) ?? 'No directory')}
      <span class="cost">{Boolean(entry.requests) && costOf(entry)}</span>
    </h3>
    {asObjects(entry.sessions).map((log) => (
      <SessionLog key={`${log.agent} ${log.session}`} log={log} />
    ))}
  </section>
);

export function LogView(): VNode {
  const period = chosenOf('days', ['2', '7', '30']);
  const route = `log${queryOf({ ...filterParams(), since: lastDays(Number(period))[0] })}`;
  const { value: entries, isLoading, problems } = useLoaded(route, ({ body }) => asObjects(body), { every: MINUTE });
  const days = [...groupBy(entries ?? [], ({ day }) => String(day))].reverse();
  return (
    <div class="pane" aria-busy={isLoading}>
      <div class="view summary">
        <div class="heading">
          <h1>Log</h1>
          <Choices name="days" chosen={period} labels={['2', '7', '30'].map((count) => [count, `${count} days`])} />
        </div>
        <Filters places={usePlaces()} />
        <Notices texts={problems} />
        {!entries && isLoading && <p class="hint">Reading… The first time, that is every conversation.</p>}
        {entries?.length === 0 && <p class="hint">Nothing was done in the last {plural(Number(period), 'day')}.</p>}
        {days.flatMap(([day, own]) => [
          <h2 key={day}>{dayName(day, 'long')}</h2>,
          ...own.map((entry) => <Entry key={`${day} ${entry.directory}`} entry={entry} />),
        ])}
        <Notes texts={unique(entries?.flatMap(costNotes) ?? [])} />
      </div>
    </div>
  );
}
