/** On a contributor's machine a test may be skipped for want of tmux or bubblewrap. In CI that is a failure. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const count = (state) => tests.filter((test) => test.result().state === state).length;
    console.log(`${count('passed')} passed, ${count('failed')} failed, ${count('skipped')} skipped`);
    if (process.env.CI && count('skipped') > 0) process.exitCode = 1;
  }
}
