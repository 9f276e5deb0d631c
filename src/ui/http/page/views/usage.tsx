// What was spent, and how much of each quota is used.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { asNumber, asObject, asObjects, asText, asTexts, type Fields } from '../../../../kit/json.ts';
import { MINUTE } from '../../../../model/time.ts';
import { formatCost, formatCount, formatDuration, formatShortCount } from '../../../../view/format.ts';
import { queryOf } from '../address.ts';
import { type Loaded, useLoaded } from '../loading.ts';
import { costNotes, costOf, timeOf, tokenCount } from '../session.ts';
import { dayName, lastDays } from './days.ts';
import { Filters, filterParams, usePlaces } from './filters.tsx';
import { Bars, Choices, chosenOf, durationSince, Figures, folderName, fromHome, Notes, Notices } from './parts.tsx';

const COST = { name: 'Estimated cost', of: ({ cost_usd }: Fields) => asNumber(cost_usd) ?? 0, format: formatCost };
const TOKENS = { name: 'Tokens', of: tokenCount, format: formatShortCount };
const GROUPS = { model: 'Model', repo: 'Repository', branch: 'Branch', agent: 'Agent' };

/** The slider reaches each day, by keys or by a thumb, however thin its bar is. */
function Chart({ asked, report }: { asked: readonly string[]; report: Fields }): VNode {
  const rows = asObjects(report.rows);
  // The server's day may be ahead of this browser's.
  const days = [...asked, ...rows.flatMap(({ key }) => asText(key) ?? []).filter((day) => day > (asked.at(-1) ?? ''))];
  // Costs compare only where every model has one.
  const measure = asTexts(asObject(report.total).unpriced_models).length === 0 ? COST : TOKENS;
  const spent = days.map((day) => asObject(rows.find(({ key }) => key === day)));
  const amounts = spent.map(measure.of);
  const [day, setDay] = useState<string>();
  const chosen = day && days.includes(day) ? days.indexOf(day) : days.length - 1;
  const own = spent[chosen] ?? {};
  const reading = `${dayName(days[chosen])}: ${costOf(own) ?? formatCost(0)}, ${formatShortCount(tokenCount(own))} tokens`;
  return (
    <figure class="chart days">
      <div class="heading">
        <h2>{measure.name} by day</h2>
        <p class="readout">{reading}</p>
      </div>
      <p class="scale">{measure.format(Math.max(...amounts))}</p>
      <Bars amounts={amounts} chosen={chosen} onPoint={(at) => setDay(days[at])} />
      <input
        type="range"
        aria-label="Day"
        aria-valuetext={reading}
        max={days.length - 1}
        value={chosen}
        onInput={({ currentTarget }) => setDay(days[currentTarget.valueAsNumber])}
      />
      <figcaption>
        <span>{dayName(days[0])}</span>
        <span>{dayName(days.at(-1))}</span>
      </figcaption>
    </figure>
  );
}

function labelOf({ key, repo }: Fields, by: unknown): string {
  const [name, place] = [asText(key), asText(repo)];
  if (!name) return by === 'repo' ? 'Outside any repository' : 'Not recorded';
  return by === 'branch' && place ? `${name} (${folderName(place)})` : fromHome(name);
}

const Table = ({ report, heading }: { report: Fields; heading: string }): VNode => (
  <table class="sums">
    <thead>
      <tr>
        <th>{heading}</th>
        <th>Tokens</th>
        <th>Est. cost</th>
      </tr>
    </thead>
    <tbody>
      {asObjects(report.rows).map((row) => (
        <tr key={`${row.key} ${row.repo}`}>
          <td>{labelOf(row, report.by)}</td>
          <td>{formatShortCount(tokenCount(row))}</td>
          <td>{costOf(row)}</td>
        </tr>
      ))}
    </tbody>
  </table>
);

function Quota({ window }: { window: Fields }): VNode {
  const [minutes, used = 0] = [asNumber(window.window_minutes), asNumber(window.used_percent)];
  const [resets, observed = 0] = [timeOf(window.resets_at), timeOf(window.observed_at)];
  const name = [window.agent, minutes ? formatDuration(minutes * MINUTE) : window.window, window.quota]
    .filter(Boolean)
    .join(' ');
  const reset =
    resets && (resets > Date.now() ? `Resets in ${formatDuration(resets - Date.now())}. ` : 'It has reset since. ');
  return (
    <div class="quota">
      <p class="heading">
        {name} <b>{Math.round(used)}%</b>
      </p>
      <progress max={100} value={used} aria-label={name} />
      <p class="quiet">
        {reset}Read {durationSince(observed)} ago.
      </p>
    </div>
  );
}

const useUsage = (params: Parameters<typeof queryOf>[0]): Loaded<unknown> =>
  useLoaded(`usage${queryOf(params)}`, ({ body }) => body, { every: MINUTE });

export function UsageView(): VNode {
  const period = chosenOf('days', ['30', '7', '90']);
  const by = chosenOf('by', ['model', 'repo', 'branch', 'agent']);
  const [days, filters] = [lastDays(Number(period)), filterParams()];
  const byDay = useUsage({ ...filters, since: days[0] });
  const byGroup = useUsage({ ...filters, since: days[0], by });
  const limits = useUsage({ agent: filters.agent, limits: 1 });
  const [report, quotas] = [asObject(byDay.value), asObjects(limits.value)];
  const [total, isEmpty] = [asObject(report.total), asObjects(report.rows).length === 0];
  const deleted = asNumber(asObject(report.deleted).requests) ? costOf(asObject(report.deleted)) : undefined;
  return (
    <div class="pane" aria-busy={byDay.isLoading}>
      <div class="view summary">
        <div class="heading">
          <h1>Usage</h1>
          <Choices name="days" chosen={period} labels={['7', '30', '90'].map((count) => [count, `${count} days`])} />
        </div>
        <Filters places={usePlaces()} />
        <Notices texts={[byDay, byGroup, limits].flatMap(({ problems }) => problems)} />
        {!byDay.value && byDay.isLoading && <p class="hint">Counting… The first count reads every conversation.</p>}
        {Boolean(byDay.value) && isEmpty && <p class="hint">No request was recorded in the last {period} days.</p>}
        {!isEmpty && (
          <>
            <Figures
              kind="totals"
              entries={[
                ['Est. cost', costOf(total)],
                ['Tokens', formatShortCount(tokenCount(total))],
                ['Requests', formatCount(asNumber(total.requests) ?? 0)],
              ]}
            />
            <Chart asked={days} report={report} />
            <Choices name="by" chosen={by} labels={Object.entries(GROUPS)} />
            <Table report={asObject(byGroup.value)} heading={GROUPS[by]} />
            <div>
              <Notes
                texts={[
                  'Costs are estimates at API list prices, and not a bill.',
                  ...costNotes(total),
                  ...(deleted ? [`Deleted sessions spent ${deleted} more.`] : []),
                ]}
              />
            </div>
          </>
        )}
        {Boolean(limits.value) && <h2>Quota</h2>}
        {Boolean(limits.value) && quotas.length === 0 && (
          <p class="quiet">
            No agent has recorded a quota. Some tell it only through <code>agentps statusline</code>.
          </p>
        )}
        <div class="quotas">
          {quotas.map((window) => (
            <Quota key={`${window.agent} ${window.window}`} window={window} />
          ))}
        </div>
      </div>
    </div>
  );
}
