import { lastTurn, newId } from './content.mjs';

function toolCall({ name, input }, index) {
  return { index, id: newId('call'), type: 'function', function: { name, arguments: JSON.stringify(input) } };
}

export const openaiChat = {
  route: /\/chat\/completions$/,

  read: ({ messages, tools }) => ({
    ...lastTurn(messages, (message) => message.tool_calls?.length),
    isErrand: !tools?.length,
  }),

  write({ text, command, tools }, { model, stream, tools: offered = [] }) {
    const shell = offered
      .map((tool) => tool.function.name)
      .find((name) => /^(bash|shell|run_shell_command)$/i.test(name));
    const calls = command ? [{ name: shell, input: { command, description: 'Run the command' } }] : tools;
    const message = calls
      ? { role: 'assistant', tool_calls: calls.map(toolCall) }
      : { role: 'assistant', content: text };
    const head = { id: newId('chatcmpl'), created: Math.floor(Date.now() / 1000), model };
    const finish_reason = calls ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    if (!stream) return { json: { ...head, choices: [{ index: 0, message, finish_reason }], usage } };

    const chunk = (choice) => ({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] });
    return { events: [chunk({ delta: message }), { ...chunk({ delta: {}, finish_reason }), usage }, '[DONE]'] };
  },
};
