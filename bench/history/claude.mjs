import { boilerplate, hex, prose, random, toolOutput, uuid4, word } from './random.mjs';

export function claude({ cwd, clock, converse, bill, preamble }) {
  const sessionId = uuid4();
  const model = random() < 0.5 ? 'claude-opus-4-6' : 'claude-sonnet-4-6';
  const title = random() < 0.7 ? prose(20, 50) : null;
  const about = { userType: 'external', entrypoint: 'cli', cwd, sessionId, version: '2.1.358', gitBranch: 'main' };
  const lines = [{ type: 'queue-operation', operation: 'enqueue', sessionId }];
  let parentUuid = null;
  const add = (type, fields) => {
    const uuid = uuid4();
    lines.push({ parentUuid, isSidechain: false, type, ...fields, uuid, timestamp: clock.tick(), ...about });
    parentUuid = uuid;
  };
  const respond = (...blocks) => {
    const used = bill(true);
    const usage = {
      input_tokens: used.input,
      cache_creation_input_tokens: used.cache_write,
      cache_read_input_tokens: used.cache_read,
      output_tokens: used.output,
      cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: used.cache_write },
    };
    const [id, requestId] = [`msg_${hex(24)}`, `req_${hex(24)}`];
    for (const block of blocks) {
      add('assistant', {
        message: { id, type: 'message', role: 'assistant', model, content: [block], usage },
        requestId,
      });
    }
  };

  for (const [turn, { prompt, calls, reply }] of converse(sessionId).entries()) {
    add('user', { message: { role: 'user', content: prompt }, permissionMode: 'default', promptSource: 'typed' });
    if (turn === 0)
      add('attachment', { attachment: { type: 'prompt_snapshot', text: boilerplate(100_000 * preamble) } });
    lines.push({ type: 'last-prompt', lastPrompt: prompt.slice(0, 200), sessionId });
    if (title) lines.push({ type: 'ai-title', aiTitle: title, sessionId });
    for (let call = 0; call < calls; call++) {
      const [id, content] = [`toolu_${hex(24)}`, toolOutput()];
      const [name, input] =
        call % 3
          ? ['Bash', { command: `rg ${word()}` }]
          : [call % 6 ? 'Edit' : 'Read', { file_path: `${cwd}/src/${word()}.ts` }];
      respond(
        { type: 'thinking', thinking: prose(40, 400), signature: hex(64) },
        { type: 'tool_use', id, name, input },
      );
      const message = { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content }] };
      add('user', { message, toolUseResult: { stdout: content, stderr: '' } });
    }
    respond({ type: 'text', text: reply });
  }
  return { id: sessionId, path: `.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${sessionId}.jsonl`, lines };
}
