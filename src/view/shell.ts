// Writes a command as a line that a shell can run.
import { quote } from 'shlex';
import type { Invocation } from '../config/commands.ts';
import { printable } from '../model/text.ts';

/** One word for any POSIX shell. A control character is spelled out, so that it cannot act on the terminal. */
function word(text: string): string {
  if (printable(text) === text) return quote(text);
  const inOctal = (char: string): string =>
    Array.from(Buffer.from(char), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  // printf would read the others as its own syntax, or the shell as the end of the quotes or as history.
  const octal = Array.from(text, (char, at) =>
    printable(char) !== char || `'%\\!`.includes(char) || (at === 0 && char === '-') ? inOctal(char) : char,
  ).join('');
  // Command substitution would drop a last newline, which only the newer syntax can keep.
  return text.endsWith('\n') ? `$'${octal}'` : `"$(printf '${octal}')"`;
}

/** A line that does what running the invocation would. A variable is unset only if it is set here. */
export function shellLine({ program, args, env = {}, cwd }: Invocation): string {
  const variables = Object.entries(env);
  const unset = variables.flatMap(([name, value]) =>
    value === null && process.env[name] !== undefined ? ['-u', word(name)] : [],
  );
  const set = variables.flatMap(([name, value]) => (value === null ? [] : `${word(name)}=${word(value)}`));
  const needsEnv = unset.length > 0 || variables.some(([name]) => !/^[A-Za-z_]\w*$/.test(name));
  const command = [...(needsEnv ? ['env', ...unset] : []), ...set, ...[program, ...args].map(word)].join(' ');
  return cwd ? `cd ${word(cwd)} && ${command}` : command;
}
