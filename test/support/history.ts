import { withSqlite } from './stores.ts';

export const INDEX = '.cache/agentps/index.sqlite';

/** The ids that a search finds, best first. */
export const found = async (machine, ...args) => (await machine.json('search', ...args)).map(({ session }) => session);

/** Runs a shell command on a terminal of its own, and resolves to what that showed. */
export async function onTerminal(machine, command) {
  return (await machine.run(['script', '-qec', `stty cols 100; ${command}`, '/dev/null'])).stdout;
}

/** A tool call of Claude's and its result. */
export function toolUse({ tool, result }, name, input, output = 'done', failed = false) {
  const call = tool(name, input);
  return [call, result(output, { tool_use_id: call.message.content[0].id, is_error: failed })];
}

/** All that an index knows, without the numbers that depend on the order in which it was built. */
export function contentsOfIndex(path) {
  return withSqlite(path, (database) => {
    database.exec("INSERT INTO texts (texts) VALUES ('integrity-check')");
    const rows = (sql) =>
      database
        .prepare(sql)
        .all()
        .map(({ id, transcript, ...row }) => JSON.stringify(row))
        .sort();
    const owned = (table) => rows(`SELECT key, ${table}.* FROM ${table} LEFT JOIN transcripts ON id = transcript`);
    return {
      transcripts: rows('SELECT * FROM transcripts'),
      texts: rows(
        'SELECT key, texts.rowid % (1 << 27) AS place, text FROM texts LEFT JOIN transcripts ON id = texts.rowid >> 27',
      ),
      requests: owned('requests'),
      totals: owned('totals'),
      turns: owned('turns'),
      writes: owned('writes'),
      commits: owned('commits'),
    };
  });
}

/** Git's records of a main checkout, and of worktrees given as `{ path: branch }`. Returns its path. */
export function repository(machine, path, worktrees = {}) {
  machine.write(`${path}/.git/HEAD`, 'ref: refs/heads/main\n');
  for (const [worktree, branch] of Object.entries(worktrees)) {
    const records = machine.mkdir(`${path}/.git/worktrees/${branch}`);
    machine.write(`${records}/HEAD`, `ref: refs/heads/${branch}\n`);
    machine.write(`${records}/commondir`, '../..\n');
    machine.write(`${records}/gitdir`, machine.write(`${worktree}/.git`, `gitdir: ${records}\n`));
  }
  return machine.path(path);
}
