// A program of its own: looks at the directories on one remote mount, and may hang in our place.

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { realPath } from '../kit/files.ts';
import { asTexts, parseJson } from '../kit/json.ts';
import { Survey } from './gone.ts';
import { readMounts } from './mounts.ts';

const survey = new Survey({ ...readMounts(homedir()), remote: [] }, realPath(homedir()));
const paths = asTexts(parseJson(readFileSync(0, 'utf8')));
process.stdout.write(JSON.stringify(paths.map((path) => survey.look(path))));
