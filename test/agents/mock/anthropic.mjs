import { lastTurn, newId } from './content.mjs';

const USUAL_USAGE = { input_tokens: 100, output_tokens: 10 };

const isToolCall = ({ content }) => Array.isArray(content) && content.some(({ type }) => type === 'tool_use');

function toolsFor({ command, question }, offered = []) {
  if (command && offered.some(({ name }) => name === 'run_commands'))
    return [{ name: 'run_commands', input: { commands: [command] } }];
  if (command) return [{ name: 'Bash', input: { command } }];
  const options = ['Pears', 'Plums'].map((label) => ({ label, description: `Take the ${label}` }));
  const questions = [{ question, header: 'Fruit', multiSelect: false, options }];
  return question && [{ name: 'AskUserQuestion', input: { questions } }];
}

function eventsOf(block, index) {
  const [empty, delta] = block.input
    ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
    : [{ text: '' }, { type: 'text_delta', text: block.text }];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...empty } },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
}

export const anthropic = {
  route: /\/messages$/,
  read: ({ messages, tools }) => ({ ...lastTurn(messages, isToolCall), isErrand: !tools?.length }),

  write(
    { text, command, question, tools: scripted, usage = USUAL_USAGE },
    { model, stream, output_config, output_format, tools: offered },
  ) {
    const tools = scripted ?? toolsFor({ command, question }, offered);
    const wantsTitle = (output_config?.format ?? output_format)?.schema?.properties?.title;
    const blocks = tools
      ? tools.map((tool) => ({ type: 'tool_use', id: newId('toolu'), ...tool }))
      : [{ type: 'text', text: wantsTitle ? JSON.stringify({ title: text }) : text }];
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model, usage };
    const ending = { stop_reason: tools ? 'tool_use' : 'end_turn', stop_sequence: null };
    if (!stream) return { json: { ...message, ...ending, content: blocks } };

    const events = [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...blocks.flatMap(eventsOf),
      { type: 'message_delta', delta: ending, usage },
      { type: 'message_stop' },
    ];
    return { events };
  },
};
