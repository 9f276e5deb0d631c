// Claude Desktop writes the same transcripts, and keeps a title and a permission mode of its own beside them.
import {
  asText,
  type Facts,
  listDirectory,
  readOptionalObject,
  type Session,
  type Store,
} from '../../src/kit/index.ts';

function metadataFiles(directory: string, store: Store): string[] {
  return listDirectory(store, directory).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return metadataFiles(path, store);
    return /^local_.*\.json$/.test(entry.name) ? [path] : [];
  });
}

export function desktopFacts({ id }: Session, store: Store): Facts {
  const home = store.env('HOME');
  const roots = [store.env('XDG_CONFIG_HOME') ?? `${home}/.config`, `${home}/Library/Application Support`];
  for (const path of roots.flatMap((root) => metadataFiles(`${root}/Claude/claude-code-sessions`, store))) {
    const { cliSessionId, title, permissionMode } = readOptionalObject(path);
    if (cliSessionId === id) return { origin: 'desktop', title: asText(title), permissionMode: asText(permissionMode) };
  }
  return {};
}
