// Draws Markdown from its tokens. No HTML is made from text, and nothing is loaded from elsewhere.
import markdownIt, { type Token } from 'markdown-it';
import { type ComponentChild, h, type VNode } from 'preact';

/** A reference's definition would vanish from the text. */
const parser = markdownIt({ html: false }).disable(['image', 'reference']);

/** Shows a piece of plain text, perhaps with some words marked. */
export type Pen = (text: string) => ComponentChild;

const KINDS_OF_LINE: readonly [start: RegExp, kind: string][] = [
  [/^(@@|\*\*\* )/, 'place'],
  [/^\+/, 'added'],
  [/^-/, 'removed'],
];

export const Diff = ({ text }: { text: string }): VNode => (
  <pre class="diff">
    {text.split('\n').map((line, at) => (
      <span key={at} class={KINDS_OF_LINE.find(([start]) => start.test(line))?.[1]}>{`${line}\n`}</span>
    ))}
  </pre>
);

/** What follows the backticks is shown too, since it is not always the name of a language. */
function CodeBlock({ token: { info, content }, pen }: { token: Token; pen: Pen }): VNode {
  const code = content.replace(/\n$/, '');
  return (
    <figure class="code">
      {info && <figcaption>{info}</figcaption>}
      {info.trim() === 'diff' ? <Diff text={code} /> : <pre>{pen(code)}</pre>}
    </figure>
  );
}

/** A link never hides where it leads. */
function link(href: string, children: ComponentChild[], isBare: boolean): ComponentChild {
  const address = /^https?:\/\//i.test(href) ? (
    <a href={href} target="_blank" rel="noreferrer">
      {href}
    </a>
  ) : (
    href
  );
  return isBare ? address : [children, ' (', address, ')'];
}

function enclosing(opening: Token, children: ComponentChild[]): ComponentChild {
  const { tag, hidden, markup } = opening;
  if (hidden) return children;
  if (tag === 'a') return link(String(opening.attrGet('href')), children, markup === 'autolink');
  if (tag === 'table') return h('div', { class: 'wide' }, h(tag, null, children));
  if (tag === 'ol') return <ol start={Number(opening.attrGet('start') ?? 1)}>{children}</ol>;
  // The page's own headings come first.
  return h(/^h\d$/.test(tag) ? 'h3' : tag, null, children);
}

function leaf(token: Token, pen: Pen): ComponentChild {
  const { type, content, children } = token;
  if (type === 'inline') return elementsOf(children ?? [], pen);
  if (type === 'fence' || type === 'code_block') return <CodeBlock token={token} pen={pen} />;
  if (type === 'code_inline') return <code>{pen(content)}</code>;
  if (type === 'softbreak' || type === 'hardbreak') return <br />;
  return type === 'hr' ? <hr /> : pen(content);
}

function elementsOf(tokens: readonly Token[], pen: Pen): ComponentChild[] {
  const whole: ComponentChild[] = [];
  const open: { opening: Token; children: ComponentChild[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) open.push({ opening: token, children: [] });
    else {
      const closed = token.nesting === -1 ? open.pop() : undefined;
      (open.at(-1)?.children ?? whole).push(closed ? enclosing(closed.opening, closed.children) : leaf(token, pen));
    }
  }
  return whole;
}

/** Its words alone, for a glance. */
export function withoutMarkup(text: string): string {
  const wordsOf = ({ type, content, children }: Token): string =>
    children?.map(wordsOf).join('') ?? (type.endsWith('break') ? ' ' : content);
  return parser.parse(text, {}).map(wordsOf).filter(Boolean).join(' ');
}

export const Markdown = ({ text, pen }: { text: string; pen: Pen }): VNode => (
  <div class="markdown">{elementsOf(parser.parse(text, {}), pen)}</div>
);
