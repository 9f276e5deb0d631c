// What a model's id tells: its plain form, whether it costs anything, and which models are its earlier releases.
import { withoutProvider } from './session.ts';

/** Such as `[1m]`, `:thinking` and `@20250929`. Bedrock's `:0` is a part of its id. */
const ROUTING_SUFFIX = /(\[[^\]]*\]|:[a-z][\w-]*|@\w+)+$/i;
/** Bedrock puts a region and a vendor before the model, and a revision after it. */
const BEDROCK_PARTS = /^([a-z-]+\.)+(?=[a-z])|-v\d+(:\d+)?$/g;
const EFFORT = /(-(minimal|low|medium|x?high|thinking))+$/;

/** A model's id without its provider, and without what only routes a request to it. */
export const plainModel = (model: string): string => (withoutProvider(model) ?? model).replace(ROUTING_SUFFIX, '');

/** The ids under which a price list may have this model, the most exact first. */
export function spellingsOf(model: string): string[] {
  const plain = plainModel(model);
  const bare = plain.replace(BEDROCK_PARTS, (part) => (part.endsWith('.') || /\w\.[a-z]/.test(plain) ? '' : part));
  return [...new Set([model, model.replace(ROUTING_SUFFIX, ''), plain, bare, bare.replace(EFFORT, '')])];
}

const LOCAL_SERVER = /^(ollama|lm[-_]?studio|llama[-_.]?cpp|llamafile|vllm|mlx|local|localhost)(\/|$)/i;
/** Ollama names a model with a tag, such as `:latest` or `:30b`. */
const LOCAL_NAME = /:(latest|[\d.x]+[bm]\b.*)$|[.-]gguf$/i;

/** Whether a model is given away, or runs on the user's own machine. Ollama's `cloud` models do not. */
export function isFree(model: string, provider: string | null): boolean {
  if (/[:-]free$/i.test(model)) return true;
  return (
    !/[:-]cloud$/i.test(model) &&
    (LOCAL_SERVER.test(provider ?? '') || [LOCAL_SERVER, LOCAL_NAME].some((sign) => sign.test(model)))
  );
}

const DATE = /-(\d{4}-\d\d-\d\d|\d{8}|\d{4}|\d\d-\d\d(?=$))\b/g;
const RELEASE_WORDS = ['preview', 'latest', 'exp', 'beta'];

/** `gpt-6.2-sol` is version 6.2 of the line "gpt sol". A size such as `70b` belongs to the line. */
function releaseOf(id: string): { line: string; version: number[] } {
  const parts: string[] =
    id
      .toLowerCase()
      .replace(DATE, '')
      .match(/\d+b\b|\d+|[a-z]+/g) ?? [];
  const isNumber = (part: string): boolean => /^\d+$/.test(part);
  const words = parts.filter((part) => !isNumber(part) && !RELEASE_WORDS.includes(part));
  return { line: words.sort().join(' '), version: parts.filter(isNumber).map(Number) };
}

function compareVersions(a: readonly number[], b: readonly number[]): number {
  const at = [...(a.length > b.length ? a : b).keys()].find((index) => (a[index] ?? 0) !== (b[index] ?? 0)) ?? -1;
  return (a[at] ?? 0) - (b[at] ?? 0);
}

/** Of these ids, the latest that has the model's family and tier and is no later than it. */
export function nearestEarlier(model: string, ids: readonly string[]): string | undefined {
  const releases = ids.map((id) => ({ id, ...releaseOf(plainModel(id)) }));
  for (const { line, version } of spellingsOf(model).map(releaseOf)) {
    const [nearest] = releases
      .filter((other) => other.line === line && other.version.length > 0)
      .filter((other) => compareVersions(other.version, version) <= 0)
      .sort((a, b) => compareVersions(b.version, a.version));
    if (nearest) return nearest.id;
  }
  return undefined;
}
