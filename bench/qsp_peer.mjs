// Runs a QSP workload on the npm package @qsp/wasm-engine, which is libqsp as WebAssembly, and prints its
// main window. The engine reads only binary games, so $MODVM builds one first, in a millisecond or two.
import {execFileSync} from 'node:child_process';
import {mkdtempSync, readFileSync, readdirSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join, resolve} from 'node:path';

const NOT_INSTALLED = 127;

process.env.ORACLE_PACKAGES = resolve(process.env.ORACLE_PACKAGES ?? 'build/oracle');
const {Reference} = await import('../tests/oracle/engines.mjs').catch(error => {
    if (error.code !== 'MODULE_NOT_FOUND')
        throw error;
    console.error("@qsp/wasm-engine is not installed; 'make bench-deps' installs it");
    process.exit(NOT_INSTALLED);
});

if (process.argv[2] === '--version') {
    const manifest = join(process.env.ORACLE_PACKAGES, 'node_modules/@qsp/wasm-engine/package.json');
    console.log(`@qsp/wasm-engine ${JSON.parse(readFileSync(manifest)).version}, Node ${process.version}`);
    process.exit(0);
}

function build(script) {
    const folder = mkdtempSync(join(tmpdir(), 'modvm-bench-'));
    try {
        execFileSync(process.env.MODVM ?? 'build/modvm', ['build', '--no-cache', '--emit', 'qsp', script, '-o', folder],
                     {stdio: 'pipe'});
        return readFileSync(join(folder, readdirSync(folder).find(name => name.endsWith('.qsp'))));
    } finally {
        rmSync(folder, {recursive: true});
    }
}

const screen = await (await Reference.create()).take({verb: 'open', game: build(process.argv[2])});
if (screen.error)
    console.error(`error: ${JSON.stringify(screen.error)}`);
else
    console.log(screen.main ?? '');
// The engine's timer would keep the process alive.
process.stdout.write('', () => process.exit(screen.error ? 1 : 0));
