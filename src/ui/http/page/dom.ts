// The only way that this page makes elements. A string is always text.
import { errorMessage } from '../../../model/errors.ts';

export type Child = Node | string | null | undefined | false;

const present = (children: readonly Child[]): (Node | string)[] => children.flatMap((child) => child || []);

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...present(children));
}

export function button(label: string, onClick: () => void, className = ''): HTMLButtonElement {
  return Object.assign(element('button', className, label), { type: 'button', onclick: onClick });
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export function notice(trouble: unknown): HTMLElement {
  return Object.assign(element('p', 'notice', errorMessage(trouble)), { role: 'alert' });
}

export const quiet = (text: string): HTMLElement => element('p', 'quiet', text);

/** Labelled figures. Those that are unknown are left out. */
export function figures(className: string, entries: readonly [label: string, value: Child][]): HTMLElement {
  const known = entries.filter(([, value]) => value);
  return element(
    'dl',
    className,
    ...known.map(([label, value]) => element('div', '', element('dt', '', label), element('dd', '', value))),
  );
}

/** Bars side by side, the tallest at full height. Any amount above none shows. */
export function bars(className: string, amounts: readonly number[]): HTMLElement {
  const most = Math.max(Number.MIN_VALUE, ...amounts);
  const columns = amounts.map((amount) => {
    const bar = element('i', amount > 0 ? '' : 'none');
    bar.style.height = `${(100 * amount) / most}%`;
    return element('span', '', bar);
  });
  return element('div', `bars ${className}`, ...columns);
}
