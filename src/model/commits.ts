// Tells which commits a shell command made. A command that only prints one, such as `git log`, made none.

export interface Commit {
  /** As git printed it, so usually short. Null after a quiet commit. */
  hash: string | null;
  branch: string | null;
  subject: string;
}

/** One for each part of the command that commits: the first line of its message, or null where git supplies that. */
export type CommitMessages = (string | null)[];

const HEREDOC_OR_QUOTED = /<<-?\s*['"]?(\w+)['"]?([^\n]*)\n[\s\S]*?\n\s*\1\b|'[^']*'|"(?:[^"\\]|\\[\s\S])*"/g;
const COMMITTING =
  /(?:^|[;&|({\n]|\b(?:then|do|else|env|command|time))\s*(?:\w+=\S*\s+)*(?:\S*\/)?git(?:\s+-[Cc]\s+\S+|\s+--[\w-]+(?:=\S+)?)*\s+(?:commit|cherry-pick|revert|merge)(?![\w-])([^;&|\n]*)/g;
const COMMITS_NOTHING = /\s(--(dry-run|no-commit|abort|quit|help|squash|ff-only)|-h)(\s|$)/;
const MESSAGE =
  /\s(?:-[a-z]*m|--message)[ =]?\s*(?:"\$\(cat\s*<<[^\n]*\n\s*([^\n]+)|"((?:[^"\\\n]|\\.)+)|\$?'([^'\n]+)|(\S+))|<<[^\n]*\n\s*([^\n]+)/;
/** Longer commands are files being written, and the patterns above would take long over them. */
const LONGEST_COMMAND = 32 * 1024;

export function messagesIn(command: string): CommitMessages {
  if (!command.includes('git') || command.length > LONGEST_COMMAND) return [];
  // With its quoted parts blanked out, and every character still in its place.
  const bare = command.replace(HEREDOC_OR_QUOTED, (text: string, mark?: string, restOfLine = '') =>
    mark
      ? text
          .slice(0, text.indexOf('\n'))
          .replace(/['"]/g, '_')
          .padEnd(text.length, restOfLine.trim() ? ' ' : '_')
      : '_'.repeat(text.length),
  );
  return Array.from(bare.matchAll(COMMITTING)).flatMap(({ index, 0: whole, 1: options = '' }) => {
    if (COMMITS_NOTHING.test(options)) return [];
    const end = index + whole.length;
    const found = MESSAGE.exec(command.slice(end - options.length, end))
      ?.slice(1)
      .find(Boolean);
    return [found?.replace(/\\(["$`\\])/g, '$1').trim() ?? null];
  });
}

const ANNOUNCED = /^\[(detached HEAD|\S+)(?: \(root-commit\))? ([0-9a-f]{7,64})\] (.*)$/gm;
const REFUSED =
  /nothing (added )?to commit|no changes added|^(fatal|error): |^Aborting|^CONFLICT|Already up.to.date|^Fast-forward/m;

/** A call may fail after its commit, as when the push that follows is refused. */
export function commitsIn(messages: CommitMessages, output: string, failed: boolean): Commit[] {
  const announced = Array.from(output.matchAll(ANNOUNCED), ([, branch = '', hash = '', subject = '']) => ({
    hash,
    branch: branch === 'detached HEAD' ? null : branch,
    subject: subject.trim(),
  }));
  const ours = announced.filter(({ subject }) => messages.some((message) => message && subject.startsWith(message)));
  if (ours.length > 0 && !messages.includes(null)) return ours;
  if (/nothing (added )?to commit|no changes added/.test(output)) return ours;
  // The shell may have filled in the message, or git has.
  if (announced.length > 0)
    return messages.some((it) => it === null || /[$`]/.test(it)) ? announced : announced.slice(0, messages.length);
  if (failed || REFUSED.test(output)) return [];
  return messages.flatMap((message) => {
    const subject = message ?? (/^Merge made by/m.test(output) ? 'Merge' : null);
    return subject === null ? [] : { hash: hashBefore(subject, output), branch: null, subject };
  });
}

/** After a quiet commit, agents often print `git log --oneline`. */
function hashBefore(subject: string, output: string): string | null {
  const line = output
    .split('\n')
    .find((text) => /^[0-9a-f]{7,64} /.test(text) && text.trimEnd().endsWith(` ${subject}`));
  return line?.slice(0, line.indexOf(' ')) ?? null;
}
