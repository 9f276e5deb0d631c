// For speed we look a model up once and do the sums ourselves. They must come out as the library's do.
import * as list from '@pydantic/genai-prices';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pricer } from '../../../src/storage/prices/price.ts';

const { calcPrice, findProvider } = list;
const pricer = new Pricer(list);
const PLAIN = { provider: null, tier: null, count: 1, recorded: null, cacheWriteHour: 0, time: Date.UTC(2026, 11) };

const MODELS = ['anthropic', 'openai', 'google', 'deepseek', 'x-ai', 'moonshotai']
  .flatMap((providerId) => findProvider({ providerId }).models.map(({ id }) => id))
  .filter((id) => calcPrice({}, id));
const count = fc.oneof(fc.nat(2000), fc.nat(400_000), fc.constantFrom(0, 128_000, 200_000, 200_001, 272_000));

test('a request costs what genai-prices says', () => {
  const request = fc.record({
    model: fc.noBias(fc.constantFrom(...MODELS)),
    time: fc.noBias(fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2027, 0) })),
    counts: fc.tuple(count, count, count, count, count),
  });
  const property = fc.property(request, ({ model, time, counts: [input, output, cacheRead, brief, hourly] }) => {
    const cacheWrite = brief + hourly;
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      cache_write_1h_tokens: hourly,
    };
    const { total_price } = calcPrice(usage, model, { timestamp: new Date(time) });
    const tokens = { input, output, cacheRead, cacheWrite };
    expect(pricer.cost({ ...PLAIN, model, time, tokens, cacheWriteHour: hourly }).usd).toBeCloseTo(total_price, 9);
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

const costOf = (model, more) =>
  pricer.cost({ ...PLAIN, model, tokens: { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0 }, ...more });
const listed = (usd) => ({ usd: expect.closeTo(usd, 9), isGuess: false });

test.for([
  'claude-sonnet-4-5[1m]',
  'claude-sonnet-4-5@20250929',
  'anthropic/claude-sonnet-4-5:thinking',
  'claude-sonnet-4-5-thinking',
])('%s costs what its plain id does', (model) => {
  expect(costOf(model)).toEqual(listed(0.0045));
});

test.for([
  ['qwen/qwen3-coder:free', null],
  ['gpt-oss:20b', null],
  ['gpt-5', 'ollama'],
  ['lmstudio/qwen3-coder', null],
])('%s from %s costs nothing', ([model, provider]) => {
  expect(costOf(model, { provider })).toEqual(listed(0));
});

test("the list comes first, then the agent's figure, then the nearest earlier model of the family", () => {
  expect(costOf('claude-sonnet-4-5', { recorded: 7 })).toEqual(listed(0.0045));
  expect(costOf('claude-haiku-99-1', { recorded: 7 })).toEqual(listed(7));
  const [haiku, opus] = ['claude-haiku-99-1', 'claude-opus-99-1'].map((model) => costOf(model, { recorded: 0 }));
  expect([haiku.isGuess, opus.isGuess, haiku.usd > 0, haiku.usd < opus.usd]).toEqual([true, true, true, true]);
  expect(costOf('homegrown-7b')).toEqual({ usd: null, isGuess: false });
});

test('a tier has its published price, or a marked guess', () => {
  expect(costOf('claude-opus-4-6', { tier: 'fast' })).toEqual(listed(6 * 0.0075));
  expect(costOf('claude-sonnet-4-5', { tier: 'fast' })).toEqual({ usd: expect.closeTo(0.009, 9), isGuess: true });
});
