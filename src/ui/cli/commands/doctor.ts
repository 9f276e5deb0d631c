// `doctor`: explains what agentps sees, and tests a handler.

import { release } from 'node:os';
import type { Workspace } from '../../../config/workspace.ts';
import { platform } from '../../../platform/index.ts';
import { askVersions, diagnose } from '../../../queries/doctor/index.ts';
import {
  bugReportJson,
  bugReportLines,
  diagnosisJson,
  diagnosisLines,
  verdictLines,
  versionLine,
} from '../../../view/doctor.ts';
import { themeFor } from '../../../view/theme.ts';
import { flag, text } from '../../options.ts';
import { enabledNames, instanceNamed } from '../../selection.ts';
import { defineCommand } from '../command.ts';
import { indexingProgress, print, printJson, reportProblems } from '../output.ts';

/** Set by the bundler. */
declare const VERSION: string;

async function checkHandler(workspace: Workspace, name: string, json: boolean): Promise<number> {
  // The name may be unknown because its module did not load.
  if (reportProblems(workspace.handlers.problems) > 0) return 1;
  const { checkConformance } = await import('../../../queries/doctor/conformance.ts');
  const verdicts = await checkConformance(workspace, {
    ...instanceNamed('check', name, workspace.instances),
    enabled: true,
  });
  if (json) printJson(verdicts.map(({ rule, tried, failures }) => ({ rule, tried, failures })));
  else print(verdictLines(verdicts, themeFor(process.stdout.isTTY)));
  return verdicts.some(({ failures }) => failures.length > 0) ? 1 : 0;
}

export default defineCommand({
  describe: 'Explain what agentps sees, and what is wrong',
  options: {
    report: flag('Print what it does not understand, with field names and no text, for a bug report'),
    check: { ...text('AGENT', "Test this agent's handler against the contract"), offers: enabledNames },
  },
  examples: [
    ['agentps doctor', 'Is anything missed or misread?'],
    ['agentps doctor --report', 'What to put in a bug report'],
    ['agentps doctor --check notebook', 'Try a handler of your own'],
  ],
  async run({ options: { json, check, report }, workspace }) {
    if (check !== undefined) return checkHandler(workspace, check, json);
    const versions = {
      agentps: VERSION,
      node: process.versions.node,
      [process.platform]: release(),
      platform: platform.name,
    };
    const diagnosis = { versions, ...(await diagnose(workspace, { whole: report, progress: indexingProgress() })) };
    if (json || report) {
      const complete = { ...diagnosis, stores: await askVersions(diagnosis.stores) };
      if (json) printJson((report ? bugReportJson : diagnosisJson)(complete));
      else print(bugReportLines(complete));
    } else {
      const theme = themeFor(process.stdout.isTTY);
      const heading = diagnosis.stores.some(({ program }) => program) ? ['', theme.paint.bold('versions')] : [];
      print([...diagnosisLines(diagnosis, theme), ...heading]);
      await askVersions(diagnosis.stores, (store) => print([versionLine(store)]));
    }
    const findings = [...diagnosis.stores.flatMap((store) => store.findings), ...Object.values(diagnosis.own).flat()];
    return findings.some(({ level }) => level === 'error') ? 1 : 0;
  },
});
