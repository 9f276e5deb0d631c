import { lastTurn } from './content.mjs';

export const gemini = {
  route: /:(streamG|g)enerateContent$/,

  read: ({ contents, tools = [] }) => ({
    ...lastTurn(contents, ({ parts }) => parts.some((part) => part.functionCall)),
    isErrand: !tools.some((tool) => tool.functionDeclarations?.length),
  }),

  write({ text, command, tools = command && [{ name: 'run_shell_command', input: { command } }] }, _request, path) {
    const parts = tools?.map(({ name, input }) => ({ functionCall: { name, args: input } })) ?? [{ text }];
    const reply = {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP', index: 0 }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    };
    return path.endsWith(':generateContent') ? { json: reply } : { events: [reply] };
  },
};
