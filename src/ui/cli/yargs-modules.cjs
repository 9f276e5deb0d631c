// Stands in for what yargs takes from Node's `assert` and `module`, which would add a fifth to Node's own start.
function check(holds, message = 'an assertion of yargs failed') {
  if (!holds) throw new Error(message);
}

exports.strictEqual = (actual, expected) => check(actual === expected);
exports.notStrictEqual = (actual, other, message) => check(actual !== other, message);
exports.createRequire = () => require;
