// The figures at the top of a session's page.
import { asList, asNumber, asObject, asText, type Fields } from '../../../kit/json.ts';
import { SECOND } from '../../../model/time.ts';
import { formatBytes, formatCount, formatDuration, formatShortCount } from '../../../view/format.ts';
import { bars, button, type Child, element, figures } from './dom.ts';
import { costText, dateOf, sessionOf, timeOf, tokenCount } from './session.ts';

function formatted(value: unknown, format: (amount: number) => string): string | undefined {
  const amount = asNumber(value);
  return amount === undefined ? undefined : format(amount);
}

function sparkline(activity: Fields): Child {
  const [from, to] = [timeOf(activity.from), timeOf(activity.to)];
  if (!from || !to || from === to) return null;
  const chart = bars(
    'sparkline',
    asList(activity.counts).map((count) => asNumber(count) ?? 0),
  );
  Object.assign(chart, { role: 'img', ariaLabel: `Activity over ${formatDuration(to - from)}` });
  return element(
    'figure',
    '',
    chart,
    element('figcaption', '', element('span', '', dateOf(from)), element('span', '', dateOf(to))),
  );
}

function resumeLine(command: string): HTMLElement {
  const code = element('code', '', command);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      control.textContent = 'Copied';
    } catch {
      // Over plain HTTP, only a page on this machine may use the clipboard.
      getSelection()?.selectAllChildren(code);
      control.textContent = 'Selected';
    }
    setTimeout(() => control.replaceChildren('Copy'), 2 * SECOND);
  };
  const control = button('Copy', () => void copy());
  control.title = 'Copy the command that resumes this session';
  return element('div', 'resume', code, control);
}

export function summaryOf(detail: Fields): Child[] {
  const { id, cwd, cwdMissing } = sessionOf(detail);
  const [command, pids] = [asText(detail.resume_command), asList(detail.pids).join(', ')];
  return [
    figures('totals', [
      ['Prompts', formatted(detail.user_messages, formatCount)],
      ['Replies', formatted(detail.assistant_messages, formatCount)],
      ['Tokens', detail.tokens !== null && formatShortCount(tokenCount(detail))],
      ['Est. cost', costText(detail)],
    ]),
    sparkline(asObject(detail.activity)),
    figures('facts', [
      ['Directory', cwd && (cwdMissing ? `${cwd} (gone)` : cwd)],
      ['Branch', asText(detail.git_branch)],
      ['Model', asText(detail.model)],
      [
        'Process',
        [pids && `PID ${pids}`, asText(detail.where), formatted(detail.rss_bytes, formatBytes)]
          .filter(Boolean)
          .join(' · '),
      ],
      ['Last wrote', asText(detail.last_file_written)],
      ['Session', id],
    ]),
    command && resumeLine(command),
  ];
}
