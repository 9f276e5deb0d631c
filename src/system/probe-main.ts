// A program of its own: judges the directories on one remote mount, and may hang in our place.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { asTexts, parseJson } from '../kit/json.ts';
import { judge } from './gone.ts';
import { readMounts } from './mounts.ts';

const mounts = { ...readMounts(homedir()), remote: [] };
const paths = asTexts(parseJson(readFileSync(0, 'utf8')));
process.stdout.write(JSON.stringify(paths.filter((path) => judge(path, mounts) === 'gone')));
