// Finds the processes for `list --all`, which only mention an agent.
import { basename } from 'node:path';
import type { Problem } from '../model/errors.ts';
import type { Process } from '../model/process.ts';
import { platform } from '../platform/index.ts';
import { findPanes, isAgentps, isTmuxServer } from '../platform/whereabouts.ts';
import { type LiveSession, type ProcessScan, whereOf } from './live.ts';

/** Processes whose command line mentions an agent, and that nothing else accounts for. */
export async function findLoose(
  { table, agents, instances, sessions }: ProcessScan,
  problems: Problem[],
): Promise<LiveSession[]> {
  const accounted = new Set<Process | undefined>([
    ...agents.flatMap(({ processes }) => processes),
    ...sessions.flatMap(({ live }) => live.tree),
    ...table.ancestors(process.pid),
  ]);
  const mentions = instances.map((instance) => ({ instance, word: basename(instance.handler.command).toLowerCase() }));
  const matches = [...(await platform.overview()).values()].flatMap(({ pid, commandLine }) => {
    const found = table.get(pid);
    if (!found || accounted.has(found) || isTmuxServer(found, table) || found.argv.slice(0, 2).some(isAgentps))
      return [];
    const words = commandLine
      .toLowerCase()
      .split(/[^a-z0-9]+/)
      .join(' ');
    const mention = mentions.find(({ word }) => ` ${words} `.includes(` ${word.replaceAll('-', ' ')} `));
    return mention ? [{ ...mention, found }] : [];
  });

  const panes = await findPanes(
    matches.map(({ found }) => found),
    table,
    () => false,
    problems,
  );
  return matches.map(({ instance, word, found }) => {
    const pane = panes.get(found.pid) ?? null;
    return {
      instance,
      id: null,
      cwd: found.cwd(),
      live: {
        processes: [found],
        tree: [found],
        rssBytes: found.rssBytes(),
        daemonPid: null,
        match: 'loose',
        evidence: `${found.name} mentions ${word}`,
        status: 'unknown',
        waitingFor: null,
        where: whereOf([found], pane, table, agents),
        pane,
        attach: null,
        stops: [],
        leavesTools: false,
        asked: {},
        question: null,
        isUnseen: false,
        isShown: true,
      },
    };
  });
}
