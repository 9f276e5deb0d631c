// The filters for agent, repository and status.
import type { VNode } from 'preact';
import { asNumber, asObject, asObjects, asTexts } from '../../../../kit/json.ts';
import { unique } from '../../../../model/collections.ts';
import { STATUSES } from '../../../../model/session.ts';
import { MINUTE } from '../../../../model/time.ts';
import { type Params, replaceAddress } from '../address.ts';
import type { ApiAnswer } from '../api.ts';
import { useLoaded } from '../loading.ts';
import { state } from '../state.ts';
import { fromHome } from './parts.tsx';

export interface Places {
  stores: { agent: string; dir: string; state: string; sessions: number }[];
  repos: string[];
}

function placesOf({ body }: ApiAnswer): Places {
  const { stores, repos } = asObject(body);
  return {
    stores: asObjects(stores).map(({ agent, dir, state, sessions }) => ({
      agent: String(agent),
      dir: String(dir),
      state: String(state),
      sessions: asNumber(sessions) ?? 0,
    })),
    repos: asTexts(repos).sort(),
  };
}

export const usePlaces = (): Places | undefined => useLoaded('places', placesOf, { every: MINUTE }).value;

/** The filters of the address, as the API takes them. */
export function filterParams({ withStatus = false } = {}): Params {
  const { agent, repo, status } = state.address.params;
  return { agent, repo, ...(withStatus && (status === 'running' ? { live: '1' } : { status })) };
}

function Filter(props: { name: string; label: string; values: readonly string[] }): VNode {
  const chosen = state.address.params[props.name] ?? '';
  return (
    <select
      aria-label={props.label}
      class={chosen && 'set'}
      value={chosen}
      onChange={({ currentTarget }) => replaceAddress({ params: { [props.name]: currentTarget.value } })}
    >
      {unique(['', ...props.values, chosen]).map((value) => (
        <option key={value} value={value}>
          {fromHome(value) || (chosen ? `Any ${props.label.toLowerCase()}` : props.label)}
        </option>
      ))}
    </select>
  );
}

export function Filters({ places, withStatus }: { places?: Places; withStatus?: boolean }): VNode {
  const stored = places?.stores.filter(({ sessions }) => sessions > 0) ?? [];
  const agents = [...stored, ...(state.inbox?.sessions ?? [])].map(({ agent }) => agent);
  return (
    <div class="filters">
      <Filter name="agent" label="Agent" values={agents} />
      <Filter name="repo" label="Repository" values={places?.repos ?? []} />
      {withStatus && <Filter name="status" label="Status" values={['running', ...STATUSES]} />}
    </div>
  );
}
