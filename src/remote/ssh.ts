// The command line that runs agentps on a host.
import { quote } from 'shlex';
import type { Invocation } from '../actions/agent-programs.ts';
import type { Host } from '../inventory/config.ts';
import { DAY, SECOND } from '../model/time.ts';

const USUAL_TIMEOUT = 20 * SECOND;
export const SSH_FAILED = 255;
export const NOT_FOUND = 127;

const MODES = {
  /** Several are asked at once, so none may prompt, or take the ports that the user's own logins forward. */
  question: ['-T', '-o', 'BatchMode=yes', '-o', 'ClearAllForwardings=yes'],
  pipes: ['-T'],
  terminal: ['-t'],
};

/** In milliseconds. This machine cannot be out of reach, so it gets all the time that it takes. */
export function timeoutOf({ ssh, timeout }: Host): number {
  return Math.min(timeout ?? (ssh === null ? DAY : USUAL_TIMEOUT), DAY);
}

/** One word for sh. csh cannot pass on a newline, so sh takes it from the end of its IFS. */
function shWord(text: string): string {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the shell's syntax
  return text.split('\n').map(quote).join('"${IFS#??}"');
}

/** One word for any login shell. Inside single quotes fish still reads `\`, and csh `!`, so those go outside. */
function loginWord(text: string): string {
  return `'${text.replace(/['\\!]/g, "'\\$&'")}'`;
}

export function sshInvocation(host: Host, words: readonly string[], mode: keyof typeof MODES): Invocation {
  const script = `${host.command ?? 'agentps'} ${words.map(shWord).join(' ')}`;
  const options = ['-o', 'RemoteCommand=none', '-o', `ConnectTimeout=${Math.ceil(timeoutOf(host) / SECOND)}`];
  return {
    program: 'ssh',
    args: [...MODES[mode], ...options, '--', host.ssh ?? host.name, `sh -c ${loginWord(script)}`],
  };
}

export function lacksAgentps({ command }: Host): string {
  return command === undefined
    ? 'agentps is not on its PATH: install it there, or set command in a [[host]]'
    : `it cannot run "${command}": correct command in its [[host]]`;
}
