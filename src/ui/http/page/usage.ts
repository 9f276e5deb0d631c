// The charts and tables of usage.
import { asNumber, asObject, asObjects, asText, asTexts, type Fields } from '../../../kit/json.ts';
import { DAY, MINUTE } from '../../../model/time.ts';
import { formatCost, formatCount, formatShortCount } from '../../../view/format.ts';
import { get, Unauthorised } from './api.ts';
import { bars, button, type Child, element, figures, fill, notice, quiet } from './dom.ts';
import { costText, tokenCount } from './session.ts';

const PERIODS = [7, 30, 90];
const COST = { name: 'Estimated cost', of: ({ cost_usd }: Fields) => asNumber(cost_usd) ?? 0, format: formatCost };
const TOKENS = { name: 'Tokens', of: tokenCount, format: formatShortCount };
type Measure = typeof COST;

/** The last days up to today, as the API writes them. */
function lastDays(count: number): string[] {
  const today = Date.now() - new Date().getTimezoneOffset() * MINUTE;
  return Array.from({ length: count }, (_, at) => new Date(today - (count - 1 - at) * DAY).toISOString().slice(0, 10));
}

const dayName = (day = ''): string =>
  new Date(`${day}T12:00`).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });

function chart(days: readonly string[], rows: readonly Fields[], measure: Measure): HTMLElement {
  const spent = days.map((day) => asObject(rows.find(({ key }) => key === day)));
  const amounts = spent.map(measure.of);
  const readings = spent.map(
    (row, at) =>
      `${dayName(days[at])}: ${costText(row) ?? (row.key ? 'no price' : formatCost(0))}, ${formatShortCount(tokenCount(row))} tokens`,
  );
  const readout = element('p', 'readout', readings.at(-1));
  const columns = bars('days', amounts);
  for (const [at, column] of [...columns.children].entries()) {
    Object.assign(column, { role: 'img', ariaLabel: readings[at] });
    column.addEventListener('pointerenter', () => fill(readout, readings[at]));
  }
  const labels = [days[0], days[Math.floor(days.length / 2)], days.at(-1)].map((day) =>
    element('span', '', dayName(day)),
  );
  return element(
    'figure',
    '',
    element('div', 'heading', element('h2', '', `${measure.name} by day`), readout),
    element('p', 'scale', measure.format(Math.max(...amounts))),
    columns,
    element('figcaption', '', ...labels),
  );
}

function modelTable(rows: readonly Fields[]): HTMLElement {
  const line = (tag: 'th' | 'td', ...cells: Child[]): HTMLElement =>
    element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
  return element(
    'table',
    '',
    line('th', 'Model', 'Tokens', 'Est. cost'),
    ...rows.map((row) =>
      line('td', asText(row.key) ?? 'unknown', formatShortCount(tokenCount(row)), costText(row) ?? 'no price'),
    ),
  );
}

function report(days: readonly string[], byDay: Fields, byModel: Fields): Child[] {
  const [rows, total] = [asObjects(byDay.rows), asObject(byDay.total)];
  if (rows.length === 0) return [quiet(`No request was recorded in the last ${days.length} days.`)];
  // The server's day may be ahead of this browser's.
  const later = rows.flatMap(({ key }) => asText(key) ?? []).filter((day) => day > (days.at(-1) ?? ''));
  return [
    figures('totals', [
      ['Est. cost', costText(total)],
      ['Tokens', formatShortCount(tokenCount(total))],
      ['Requests', formatCount(asNumber(total.requests) ?? 0)],
    ]),
    // Costs compare only where every model has one.
    chart([...days, ...later], rows, asTexts(total.unpriced_models).length === 0 ? COST : TOKENS),
    modelTable(asObjects(byModel.rows)),
    quiet('Costs are estimates at API list prices, and not a bill.'),
  ];
}

export class UsageView {
  private readonly periods = element('div', 'choices');
  private readonly content = element('div', 'summary', quiet('Counting… The first count reads every conversation.'));
  readonly root = element(
    'div',
    'view',
    element('div', 'heading', element('h1', '', 'Usage'), this.periods),
    this.content,
  );
  private period = 30;
  private staleAt = 0;

  constructor() {
    this.periods.append(...PERIODS.map((days) => button(`${days} days`, () => void this.load(days))));
  }

  /** Counting takes a look at every transcript, and a chart by day is in no hurry. */
  async refresh(): Promise<void> {
    if (Date.now() >= this.staleAt) await this.load(this.period);
  }

  private async load(period: number): Promise<void> {
    [this.period, this.staleAt] = [period, Date.now() + MINUTE];
    for (const [at, choice] of [...this.periods.children].entries())
      choice.ariaPressed = String(PERIODS[at] === period);
    const days = lastDays(period);
    const since = days[0] ?? '';
    try {
      const [byDay, byModel] = await Promise.all([get('usage', { since }), get('usage', { since, by: 'model' })]);
      if (period !== this.period) return;
      fill(this.content, ...byDay.problems.map(notice), ...report(days, asObject(byDay.body), asObject(byModel.body)));
    } catch (error) {
      this.staleAt = 0;
      fill(this.content, !(error instanceof Unauthorised) && notice(error));
    }
  }
}
