// Preloaded into agentps, this fails its Nth call that needs room on the disk, and every later one. N is FULL_AT.
const fs = require('node:fs');

let remaining = Number(process.env.FULL_AT);

for (const name of ['appendFile', 'copyFile', 'link', 'mkdir', 'symlink', 'writeFile']) {
  const original = fs[`${name}Sync`];
  fs[`${name}Sync`] = (path, ...rest) => {
    const needsRoom = !String(path).includes('/.cache/') && !(name === 'mkdir' && fs.existsSync(path));
    if (needsRoom && --remaining <= 0)
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
    return original(path, ...rest);
  };
}
