// How a conversation's steps are drawn.
import type { ComponentChild, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { unique } from '../../../../model/collections.ts';
import { firstCharacters, plural } from '../../../../model/text.ts';
import type { Step } from '../stretch.ts';
import { Diff, Markdown, type Pen } from './markdown.tsx';
import { dateOf, fromHome } from './parts.tsx';

/** A message or a notice, or a run of tool calls and their results. */
type Block = [Step, ...Step[]];

/** The step that a search found, and its query of quoted words. */
export interface Hit {
  number: number;
  query: string;
}

/** A browser takes seconds to lay out megabytes. */
const LONGEST = { message: 20_000, output: 1500 };

const isWork = ({ type }: Step): boolean => type === 'tool' || type === 'result';

function blocksOf(steps: readonly Step[]): Block[] {
  const blocks: Block[] = [];
  for (const step of steps) {
    const last = blocks.at(-1);
    if (last && isWork(last[0]) && isWork(step)) last.push(step);
    else blocks.push([step]);
  }
  return blocks;
}

function penFor({ number }: Step, hit: Hit | undefined): Pen {
  const words = number === hit?.number ? (hit.query.match(/(?<=(^| )")[^"]+/g) ?? []) : [];
  if (words.length === 0) return (text) => text;
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`, 'i');
  return (text) => text.split(pattern).map((part, at) => (at % 2 === 1 ? <mark key={at}>{part}</mark> : part));
}

function Shortened(props: { text: string; longest: number; draw(text: string): ComponentChild }): VNode {
  const { text, longest, draw } = props;
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > longest;
  return (
    <>
      {draw(isCut ? `${firstCharacters(text, longest)}…` : text)}
      {isCut && (
        <button type="button" class="all" onClick={() => setWhole(true)}>
          Show all
        </button>
      )}
    </>
  );
}

/** A prompt or a tool's text is shown as it was typed. Only a reply is Markdown. */
function Text({ step, hit }: { step: Step; hit?: Hit }): VNode {
  const [pen, isHit] = [penFor(step, hit), step.number === hit?.number];
  const draw = (text: string): VNode => {
    if (step.type === 'reply') return <Markdown text={text} pen={pen} />;
    if (step.type === 'result') return <pre class={step.hasFailed ? 'failed' : ''}>{pen(text)}</pre>;
    return (
      <p class={step.tool ? 'call' : 'typed'}>
        {step.tool && <b>{step.tool} </b>}
        {pen(text)}
      </p>
    );
  };
  const longest = isHit ? Infinity : isWork(step) ? LONGEST.output : LONGEST.message;
  return (
    <div class={isHit ? 'step hit' : 'step'}>
      <Shortened text={step.text.trimEnd()} longest={longest} draw={draw} />
    </div>
  );
}

/** Calls and their output are folded away, and drawn only when asked for. Edits are always in view. */
function Work({ steps, hit }: { steps: Block; hit?: Hit }): VNode {
  const [isOpen, setOpen] = useState(hit !== undefined);
  const tools = steps.flatMap(({ tool }) => tool ?? []);
  const failed = steps.filter(({ hasFailed }) => hasFailed);
  const edits = steps.filter(({ diff }) => diff);
  return (
    <div class="work">
      <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          {tools.length > 0 ? `${plural(tools.length, 'tool call')}: ${unique(tools).join(', ')}` : 'Tool output'}
          {failed.length > 0 && <span class="failed"> ({failed.length} failed)</span>}
        </summary>
        {isOpen &&
          steps.map((step) => (step.tool || step.text.trim()) && <Text key={step.number} step={step} hit={hit} />)}
      </details>
      {edits.map(({ number, text, call, diff = '' }) => (
        <figure key={number} class="code">
          <figcaption>
            {fromHome(text)}
            {call && failed.some((result) => result.call === call) && <span class="failed"> (not applied)</span>}
          </figcaption>
          <Shortened text={diff} longest={LONGEST.output} draw={(shown) => <Diff text={shown} />} />
        </figure>
      ))}
    </div>
  );
}

function drawBlock(block: Block, hit: Hit | undefined): VNode {
  const [step] = block;
  const { type, time, turns } = step;
  if (isWork(step)) return <Work steps={block} hit={hit} />;
  if (type === 'rewind') return <p class="break">A rewind withdrew the last {plural(turns, 'turn')}</p>;
  if (type === 'compaction') return <p class="break">The conversation was compacted here</p>;
  return (
    <article class={`message ${type}`}>
      <header>
        <b>{type === 'prompt' ? 'You' : 'Agent'}</b>
        {time !== undefined && <time>{dateOf(time)}</time>}
      </header>
      <Text step={step} hit={hit} />
    </article>
  );
}

/** It is drawn again only when its steps change. */
function BlockView({ block, hit }: { block: Block; hit?: Hit }): VNode {
  const own = block.some(({ number }) => number === hit?.number) ? hit : undefined;
  return useMemo(() => drawBlock(block, own), [block.at(-1)?.mark, own?.number, own?.query]);
}

export const Steps = ({ steps, hit }: { steps: readonly Step[]; hit?: Hit }): VNode => (
  <div class="blocks">
    {blocksOf(steps).map((block) => (
      <BlockView key={block[0].number} block={block} hit={hit} />
    ))}
  </div>
);
