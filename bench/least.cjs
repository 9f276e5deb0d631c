// The least that a warm `list --json` must do: stat each transcript, and print stored rows. It is a yardstick for the machine.
const { readdirSync, readFileSync, statSync } = require('node:fs');

const stored = new Map(JSON.parse(readFileSync(process.argv[2], 'utf8')).map((row) => [row.session_path, row]));

const rowsUnder = (folder) =>
  readdirSync(folder).flatMap((name) => {
    const path = `${folder}/${name}`;
    if (!name.endsWith('.jsonl')) return rowsUnder(path);
    return statSync(path).size > 0 ? stored.get(path) : [];
  });

const rows = ['.claude/projects', '.codex/sessions'].flatMap((store) => rowsUnder(`${process.env.HOME}/${store}`));
console.log(JSON.stringify(rows.sort((a, b) => b.last_used - a.last_used)));
