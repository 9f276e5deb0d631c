import { release } from 'node:os';
import type { Instance } from '../../../config/instances.ts';
import type { Workspace } from '../../../config/workspace.ts';
import { takeInventory } from '../../../inventory/inventory.ts';
import { UsageError } from '../../../model/errors.ts';
import { examineStores } from '../../../queries/doctor/index.ts';
import { examineOwnFiles } from '../../../queries/doctor/own-files.ts';
import { diagnosisJson, diagnosisLines, verdictLines } from '../../../view/doctor.ts';
import { themeFor } from '../../../view/theme.ts';
import type { Run } from '../definitions/index.ts';
import { print, printJson, reportProblems } from '../output.ts';

/** Set by the bundler. */
declare const VERSION: string;

export const run: Run = async (args, workspace) => {
  if (args.words.length > 0) throw new UsageError('doctor takes no selector: it looks at everything');
  const json = args.flag('json');
  if (args.text('check') !== undefined) {
    // The name may be unknown because its module did not load.
    if (reportProblems(workspace.handlers.problems) > 0) return 1;
    const name = args.choice(
      'check',
      workspace.instances.map((instance) => instance.name),
    );
    const instance = workspace.instances.find((known) => known.name === name);
    if (instance) return check(workspace, instance, json);
  }

  const diagnosis = {
    versions: { agentps: VERSION, node: process.versions.node, linux: release() },
    stores: await examineStores(await takeInventory(workspace)),
    own: examineOwnFiles(workspace),
  };
  if (json) printJson(diagnosisJson(diagnosis));
  else print(diagnosisLines(diagnosis, themeFor(process.stdout.isTTY)));
  const findings = [...diagnosis.stores.flatMap((store) => store.findings), ...Object.values(diagnosis.own).flat()];
  return findings.some(({ level }) => level === 'error') ? 1 : 0;
};

async function check(workspace: Workspace, instance: Instance, json: boolean): Promise<number> {
  const { checkConformance } = await import('../../../queries/doctor/conformance.ts');
  const verdicts = await checkConformance(workspace, { ...instance, enabled: true });
  if (json) printJson(verdicts.map(({ rule, tried, failures }) => ({ rule, tried, failures })));
  else print(verdictLines(verdicts, themeFor(process.stdout.isTTY)));
  return verdicts.some(({ failures }) => failures.length > 0) ? 1 : 0;
}
