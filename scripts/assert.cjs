// Stands in for node:assert in yargs, which makes an assertion fail at every start. Node's takes 5 ms over that.
function insist(holds, message) {
  if (!holds) throw new Error(message);
}

exports.strictEqual = (a, b, message) => insist(Object.is(a, b), message);
exports.notStrictEqual = (a, b, message) => insist(!Object.is(a, b), message);
