// Starts the page, and shows the view that the address names.
import { asObjects } from '../../../kit/json.ts';
import { STATUSES } from '../../../model/session.ts';
import { get } from './api.ts';
import { SessionDetail } from './detail.ts';
import { byId, fill } from './dom.ts';
import { SessionList } from './list.ts';
import { coalesced, keepFresh } from './live.ts';
import { badge } from './session.ts';
import { UsageView } from './usage.ts';

const TYPING_PAUSE = 250;

const [pane, searchBox] = [byId('pane'), byId('search') as HTMLInputElement];
const list = new SessionList(byId('list'));
const usage = new UsageView();

async function drawCounts(): Promise<void> {
  const running = await get('sessions', { live: 1 }).catch(() => null);
  const counts = STATUSES.map((status) => ({
    status,
    count: asObjects(running?.body).filter((row) => row.status === status).length,
  })).filter(({ count }) => count > 0);
  fill(byId('counts'), ...counts.map(({ status, count }) => badge(status, `${count} ${status}`)));
  document.title = counts[0]?.status === 'blocked' ? `(${counts[0].count}) agentps` : 'agentps';
}

const refreshList = coalesced(() => Promise.all([list.refresh(), drawCounts()]));
let refreshPane = (): void => {};

function refresh(): void {
  refreshList();
  // On a phone the list stands in its place.
  if (pane.offsetParent) refreshPane();
}

function showNewName(): void {
  list.reload();
  refreshPane();
}

/** `#/` is the list, with the usage beside it where there is room. */
function route(): void {
  const selector = new URLSearchParams(location.hash.replace('#/sessions/', 'open=')).get('open');
  const view = selector ? new SessionDetail(selector, showNewName) : usage;
  const isUsage = location.hash === '#/usage';
  document.body.classList.toggle('opened', isUsage || view !== usage);
  byId('to-usage').ariaCurrent = isUsage ? 'page' : null;
  byId('to-sessions').ariaCurrent = isUsage ? null : 'page';
  fill(pane, view.root);
  pane.scrollTop = 0;
  list.markOpen();
  refreshPane = coalesced(() => view.refresh());
}

let typing: number | undefined;
searchBox.addEventListener('input', () => {
  clearTimeout(typing);
  typing = setTimeout(() => list.search(searchBox.value), TYPING_PAUSE);
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  searchBox.focus();
});
addEventListener('hashchange', () => {
  route();
  refresh();
});

route();
keepFresh(refresh, (trouble) => fill(byId('connection'), trouble));
