import { asObject, asText, type Fields, type Line, type LineFile, textOf } from '../../src/kit/index.ts';

const ATTACHED_FILES = /^(<file name="[^\n]*?">.*?<\/file>\n?)+/s;
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n.*?\n<\/skill>\s*/s;

export function headerOf(file: LineFile): Fields | undefined {
  for (const line of file.head()) {
    const record = line.record();
    if (record?.type) return record.type === 'session' ? record : undefined;
  }
  return undefined;
}

export function messageOf(record: Fields | undefined): Fields {
  return asObject(record?.type === 'message' ? record.message : undefined);
}

/** The role of a message, as far as the first bytes of its line tell. */
export function roleOf(line: Line): string | undefined {
  return /"message":\{"role":"(\w+)"/.exec(line.opening)?.[1];
}

/** What a person typed, without the files and the skill that pi puts before it. */
export function typedPrompt({ role, content }: Fields): string | undefined {
  const text = role === 'user' ? textOf(content) : undefined;
  return asText(text?.replace(ATTACHED_FILES, '').replace(SKILL, '/skill:$1 ').trim());
}
