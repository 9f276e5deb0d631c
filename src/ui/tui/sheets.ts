// The dialogs that fill the screen: help, a plan, a report and the choice of an agent.

import { memo } from '../../model/collections.ts';
import type { Plan } from '../../model/plan.ts';
import { printable } from '../../model/text.ts';
import { nameOf } from '../../model/view.ts';
import { countTargets, planLines, refusalText } from '../../view/plans.ts';
import { wrap } from '../../view/width.ts';
import { type Binding, KEYS, keyName } from './keys.ts';
import type { Dialog, ViewSettings, ViewState } from './state.ts';

export interface Sheet {
  title: string;
  lines: readonly string[];
}

const KEY_WIDTH = 12;

function helpLines({ theme: { paint } }: ViewSettings): string[] {
  const section = (title: string, belongs: (contexts: Binding['contexts']) => boolean): string[] => [
    '',
    paint.bold(title),
    ...KEYS.filter(({ help, contexts }) => help && belongs(contexts)).map(
      ({ keys, help }) => `  ${paint.cyan(keys.map(keyName).join(' ').padEnd(KEY_WIDTH))}${help}`,
    ),
  ];
  return [
    ...section('In the table', (contexts) => contexts.includes('table') && !contexts.includes('viewer')),
    ...section('In a conversation', (contexts) => contexts.includes('viewer') && !contexts.includes('table')),
    ...section('In both', (contexts) => contexts.includes('viewer') && contexts.includes('table')),
  ].slice(1);
}

export function complaintsOf({ skipped, failed, problems }: Plan): string[] {
  return [
    ...problems.map(({ agent, message }) => (agent ? `${agent}: ${message}` : message)),
    ...skipped.map((refusal) => refusalText(refusal, 'skipped')),
    ...failed.map((refusal) => refusalText(refusal, 'failed')),
  ];
}

const sheetFor = memo((dialog: Dialog, width: number, settings: ViewSettings): Sheet | null => {
  const { theme, home, successors } = settings;
  const complaints = (plan: Plan): string[] => complaintsOf(plan).flatMap((text) => wrap(printable(text), width));
  switch (dialog.kind) {
    case 'help':
      return { title: 'Keys', lines: helpLines(settings) };
    case 'report':
      return { title: dialog.title, lines: ['', ...complaints(dialog.outcome)] };
    case 'plan': {
      const { action, plan } = dialog.proposal;
      const count = countTargets(plan.planned);
      return {
        title: action === 'stop' ? `Stop ${count}?` : `Move ${count} to the trash?`,
        lines: ['', ...planLines(plan.planned, home, { width, theme }), '', ...complaints(plan)],
      };
    }
    case 'choice':
      return {
        title: `Hand ${nameOf(dialog.row)} off to which agent?`,
        lines: successors.map(({ name }, at) => (at === dialog.at ? theme.paint.inverse(`> ${name} `) : `  ${name}`)),
      };
    default:
      return null;
  }
});

export function sheetOf({ dialog, size, settings }: ViewState): Sheet | null {
  return dialog && sheetFor(dialog, size.columns, settings);
}
