// Keeps Node itself from harming or failing the shell around us. This runs before any other module loads.
import { closeSync, existsSync, fstatSync, writeSync } from 'node:fs';
import { isAbsolute } from 'node:path';

// A shell can stand in a directory that has been removed. Relative paths still mean that one, and no other.
try {
  process.cwd();
} catch {
  const { PWD = '' } = process.env;
  if (!isAbsolute(PWD) || existsSync(PWD)) {
    writeSync(2, 'agentps: the current directory has been removed: enter it again, or go to another\n');
    process.exit(1);
  }
  process.cwd = (): string => PWD;
}

// As it ends, Node gives each open terminal the modes that it found. That would undo those of an fzf or less after us.
process.once('exit', () => {
  if (fstatSync(1).isFIFO()) for (const open of [0, 2]) if (fstatSync(open).isCharacterDevice()) closeSync(open);
});
