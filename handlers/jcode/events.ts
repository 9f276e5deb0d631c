import {
  asCount,
  asObjects,
  asText,
  asTime,
  type Event,
  type Fields,
  isObject,
  message,
  type Tokens,
  type Transcript,
  textOf,
  toolCall,
} from '../../src/kit/index.ts';
import { readDocument, typedPrompt } from './document.ts';

export function* events({ path }: Transcript): Generator<Event> {
  const { meta, messages, environments } = readDocument(path);
  const version = asText(environments.at(-1)?.jcode_version)?.replace(/^v/, '');
  yield { type: 'facts', facts: { began: asTime(meta.created_at), version } };

  // Messages name no model, so all are put down to the session's last.
  const model = asText(meta.model);
  const provider = asText(meta.provider_key) ?? asText(environments.at(-1)?.provider) ?? '';
  for (const [at, item] of messages.entries()) {
    const time = asTime(item.timestamp);
    yield* message('prompt', time, typedPrompt(item));
    yield* asObjects(item.content).flatMap((block) => fromBlock(block, item, time));
    if (!isObject(item.token_usage)) continue;
    // A fork's copy of a message keeps its id.
    const request = asText(item.id) ?? `${path} ${at}`;
    yield { type: 'usage', time, request, model, tokens: tokensOf(item.token_usage, provider) };
  }
}

function fromBlock(block: Fields, { role, display_role }: Fields, time: number | undefined): Event[] {
  if (block.type === 'tool_use') return [toolCall(block.name, block.input, time, block.id)];
  if (block.type === 'tool_result') {
    const text = textOf(block.content) ?? '';
    return [{ type: 'result', time, call: asText(block.tool_use_id), text, failed: block.is_error === true }];
  }
  return block.type === 'text' && role === 'assistant' && !display_role
    ? message('reply', time, asText(block.text))
    : [];
}

/** The counts are as each provider gave them. This is JCode's own rule for whether input includes the cache. */
function tokensOf(usage: Fields, provider: string): Tokens {
  const [input, output] = [asCount(usage.input_tokens), asCount(usage.output_tokens)];
  const [cacheRead, cacheWrite] = [asCount(usage.cache_read_input_tokens), asCount(usage.cache_creation_input_tokens)];
  const isApart = /claude|anthropic/i.test(provider) || cacheWrite > 0 || cacheRead > input;
  return { input: isApart ? input : input - cacheRead, output, cacheRead, cacheWrite };
}
