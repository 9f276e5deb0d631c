import { isIP } from 'node:net';
import type { Workspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import type { Parser } from '../../http/parser.ts';
import { DEFAULT_PORT } from '../../http/port.ts';
import { startServer } from '../../http/server.ts';
import { Arguments } from '../arguments.ts';
import { FILTER_OPTIONS, type Run } from '../definitions/definition.ts';
import { print, printJson, warn } from '../output.ts';
import { checkPrefixes, parseSelection, parseSelector } from '../selection.ts';

const LAST_PORT = 65535;
const SWITCH = new Map([
  ['', true],
  ['1', true],
  ['true', true],
  ['0', false],
  ['false', false],
]);

/** A query string as the command line that it stands for. Each `selector` is a word. */
function argumentsOf(query: URLSearchParams, known: readonly string[]): Arguments {
  const values: Record<string, unknown> = {};
  for (const [name, value] of query) {
    if (!known.includes(name))
      throw new UsageError(`there is no parameter "${name}": this route takes ${known.join(', ') || 'none'}`);
    const isFlag = name in FILTER_OPTIONS && !FILTER_OPTIONS[name]?.value;
    if (isFlag && !SWITCH.has(value)) throw new UsageError(`${name} takes true or false, not "${value}"`);
    values[name] = isFlag ? SWITCH.get(value) : name in values ? query.getAll(name) : value;
  }
  return new Arguments(query.getAll('selector'), values);
}

function parserFor(workspace: Workspace): Parser {
  return {
    options: argumentsOf,
    selection(query, names) {
      const options = argumentsOf(query, [...names, 'selector', ...Object.keys(FILTER_OPTIONS)]);
      return { options, selection: parseSelection(options, workspace) };
    },
    selector: (typed) => parseSelector(typed, workspace),
    selectorToChange(typed) {
      const selector = parseSelector(typed, workspace);
      checkPrefixes([selector]);
      return selector;
    },
  };
}

export const run: Run = async (args, workspace) => {
  const [address, typedPort] = [args.text('listen') ?? '127.0.0.1', args.text('port') ?? String(DEFAULT_PORT)];
  if (args.words.length > 0) throw new UsageError('serve takes no selector: it serves every session');
  if (!isIP(address)) throw new UsageError(`--listen takes an IP address, such as 0.0.0.0, not "${address}"`);
  if (!/^\d+$/.test(typedPort) || Number(typedPort) > LAST_PORT)
    throw new UsageError(`--port takes a number from 0 to ${LAST_PORT}, not "${typedPort}"`);

  const { url, token, port, isLocal, closed } = await startServer(
    workspace,
    parserFor(workspace),
    address,
    Number(typedPort),
  );
  if (!isLocal)
    warn(
      `listening on ${address} without encryption: whoever sees the link or the traffic can read every conversation. An SSH tunnel is safer`,
    );
  if (args.flag('json')) printJson({ url, token, address, port });
  else print([url]);
  if (!args.flag('json') && process.stdout.isTTY) warn('open the link in a browser. Ctrl-C stops the server');
  await closed;
  return 0;
};
