// Runs generated programs on both engines: node programs.mjs COUNT [FIRST_SEED]
// They must agree on the screen and on the line of any error, optimised or not.
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

import {writeGame} from './binary.mjs';
import {Reference, describe, difference, playOurs} from './engines.mjs';
import {generate, toText} from './generate.mjs';

const BATCH = 250;
const MOST_SHOWN = 5;
// What the reference prints for the lowest integer.
const KNOWN_DEFECT = /-2147483648/;

// The line in the text file, from the reference's line in a location.
function lineInFile(game, {location, line}) {
    const index = game.findIndex(({name}) => name === location);
    return game.slice(0, index).reduce((sum, {lines}) => sum + lines.length + 2, 1) + line;
}

async function record(reference, folder, seed) {
    const game = generate(seed), path = join(folder, `${seed}.qsps`);
    writeFileSync(path, toText(game));
    const binary = writeGame(game.map(({name, lines}) => ({name, code: lines.join('\r\n')})));
    const steps = [{verb: 'open', argument: path, game: binary}];
    const screens = [await reference.take(steps[0])];
    if (!screens[0].error && screens[0].actions.length) {
        steps.push({verb: 'choose', argument: screens[0].actions.length});
        screens.push(await reference.take(steps[1]));
    }
    return steps.map((step, at) => ({seed, game, step, expected: screens[at]}));
}

function fault({game, step, expected}, actual) {
    const part = difference(expected, actual);
    if (part)
        return KNOWN_DEFECT.test(actual.main) ? undefined : describe(part, expected, actual);
    // In an action that DYNAMIC made, the reference counts lines from the start of that text.
    const isDynamic = ({file, line}) => !file.endsWith('.qsps') || /dynamic [^&]*{/.test(toText(game).split('\n')[line - 1]);
    const hasLine = expected.error?.line && !(step.verb === 'choose' && isDynamic(actual.error));
    if (hasLine && lineInFile(game, expected.error) !== actual.error.line)
        return `the error should be at line ${lineInFile(game, expected.error)}; ${describe('error', expected, actual)}`;
}

const [count, first = 0] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), 'modvm-oracle-'));
const failed = new Set();
let errors = 0;
for (let start = first; start < first + count; start += BATCH) {
    let reference = await Reference.create();
    const records = [];
    for (let seed = start; seed < Math.min(start + BATCH, first + count); seed++) {
        try {
            records.push(...await record(reference, folder, seed));
        } catch (crash) {
            if (!(crash instanceof WebAssembly.RuntimeError))
                throw crash;
            console.log(`seed ${seed} is left out: the reference crashed (${crash.message})`);
            reference = await Reference.create();
        }
    }
    errors += records.filter(({expected}) => expected.error).length;
    for (const settings of [[], ['optimise', '0']]) {
        playOurs(records.map(({step}) => step), settings).forEach((actual, at) => {
            const {seed} = records[at], message = failed.has(seed) ? undefined : fault(records[at], actual);
            if (message && failed.add(seed).size <= MOST_SHOWN)
                console.log(`${join(folder, `${seed}.qsps`)} ${settings.join(' ')}: ${message}`);
        });
    }
}
console.log(`${count} programs, of which ${errors} end in an error: ${failed.size} differ`);
if (!failed.size)
    rmSync(folder, {recursive: true});
process.exit(failed.size ? 1 : 0);
