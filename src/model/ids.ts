const SHORT = 8;
const RANDOM_UUID = /[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/;
const UUID_LENGTH = 36;

/**
 * Eight or more characters of an id's random part. A version 4 UUID is random from its start, which is also
 * how agents abbreviate it. Every other kind begins with a time or a constant, and is random at its end.
 */
export function shortId(id: string): string {
  const uuidStart = id.length - UUID_LENGTH;
  if (id[uuidStart + 14] === '4' && RANDOM_UUID.test(id)) return id.slice(uuidStart, uuidStart + SHORT);
  let start = Math.max(0, id.length - SHORT);
  // With a leading dash or dot it would be read as an option or a path.
  while (start > 0 && (id[start] === '-' || id[start] === '.')) start--;
  return id.slice(start);
}

export function idMatches(id: string, typed: string): boolean {
  return id.includes(typed) && (id.startsWith(typed) || shortId(id).startsWith(typed));
}
