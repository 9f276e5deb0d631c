// Fills in the text of `list --format`, such as `{short_id} {title}`.

import { asObject } from '../kit/json.ts';
import { UsageError } from '../model/errors.ts';
import { closest, printable } from '../model/text.ts';
import type { SessionView } from '../model/view.ts';
import { rowKeys, sessionJson } from './json.ts';

const FIELDS = [
  ...rowKeys().filter((key) => key !== 'question'),
  ...['id', 'kind', 'tool', 'text'].map((key) => `question.${key}`),
];
/** A doubled brace stands for itself. A shell has no easy way to type a tab. */
const PART = /\{\{|\}\}|\\[tn\\]|\{([\w.-]+)\}/g;
const LITERALS: Readonly<Record<string, string>> = { '{{': '{', '}}': '}', '\\t': '\t', '\\n': '\n', '\\\\': '\\' };

const fieldsIn = (format: string): string[] => Array.from(format.matchAll(PART)).flatMap(([, field]) => field ?? []);

/** Throws for a field that no row has. A value never breaks its line, and an unknown one is empty. */
export function parseRowFormat(format: string): (session: SessionView) => string {
  const fields = fieldsIn(format);
  const unknown = fields.find((field) => !FIELDS.includes(field));
  const meant = unknown && closest(unknown, FIELDS);
  if (unknown)
    throw new UsageError(
      `--format does not know {${unknown}}: ${meant ? `did you mean {${meant}}?` : `use ${FIELDS.join(', ')}`}`,
    );
  if (fields.length === 0)
    throw new UsageError('--format shows nothing of a row: put in a key of --json, such as {short_id}');
  return (session) => {
    const json = sessionJson(session);
    return format.replace(PART, (part, field?: string) => {
      const value = field?.split('.').reduce<unknown>((object, key) => asObject(object)[key], json);
      return field ? printable([value].flat().join(',')) : (LITERALS[part] ?? part);
    });
  };
}
