// Writes long output no faster than it is read, to a pipe or through a pager.
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { platform } from '../../platform/index.ts';
import { print } from './output.ts';

const CHUNK = 64 * 1024;

/** Writes lines no faster than they are read, so that memory stays flat. Resolves to false once the reader is gone. */
export async function stream(lines: Iterable<string>, to: Writable = process.stdout): Promise<boolean> {
  print([]);
  const send = (text: string): Promise<boolean> => new Promise((resolve) => to.write(text, (error) => resolve(!error)));
  let text = '';
  for (const line of lines) {
    text += `${line}\n`;
    if (text.length < CHUNK) continue;
    if (!(await send(text))) return false;
    text = '';
  }
  return text === '' || send(text);
}

/** Shows lines through $PAGER, else less, as git does. */
export async function page(lines: Iterable<string>): Promise<void> {
  const pager = process.env.PAGER ?? (platform.findProgram('less') ? 'less' : '');
  if (pager === '') return void (await stream(lines));
  const launch = { path: '/bin/sh', args: ['-c', pager], env: { LESS: process.env.LESS ?? 'FRX' } };
  const child = await platform.start(launch, { stdio: ['pipe', 'inherit', 'inherit'] });
  const closed = once(child, 'close');
  // Ctrl-C is the pager's. If we ended first, it would be left fighting the shell for the terminal.
  process.on('SIGINT', () => {});
  child.stdin?.on('error', () => {});
  try {
    if (child.stdin) await stream(lines, child.stdin);
  } finally {
    child.stdin?.end();
    await closed;
  }
}
