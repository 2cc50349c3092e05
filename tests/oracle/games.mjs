// Walks binary games at random on both engines: node games.mjs STEPS SEED GAME...
// The screens must agree after every step. Chance and the clock are replaced by locations of the game,
// and ADDQST and KILLQST, which the reference lacks, by their newer names. The seed also chooses which of
// the four binary layouts both engines read.
import {mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, dirname, join} from 'node:path';

import {LAYOUTS, readGame, writeGame} from './binary.mjs';
import {Reference, describe, difference, isHang, playOurs} from './engines.mjs';
import {Random} from './random.mjs';

const DELIMITER = `[\\s&'"()[\\]=!<>+\\-/*:,{}]`;
const LONGEST_STEP_MILLISECONDS = 5000;
// The reference loses keys such as a[1, 2] when it loads a save, so a game that has them is walked without saving.
const TUPLE_KEY = /[\p{L}\d_]\[[^\]'"(]*,/u;
const ANSWERS = ['', '1', '7', 'да', 'Иван', '0', 'осмотреть стол'];
const STAND_INS = [
    {name: '~rand', code: [
        '~state = (~state * 75 + 74) mod 65537',
        "if arrsize('args') = 1: args[1] = 1",
        'result = min(args[0], args[1]) + ~state mod (max(args[0], args[1]) - min(args[0], args[1]) + 1)',
    ].join('\r\n')},
    {name: '~clock', code: '~time += 250 & result = ~time'},
];

function withoutChance(text) {
    const word = name => new RegExp(`(?<=^|${DELIMITER})${name}(?=$|${DELIMITER})`, 'gi');
    return text.replace(new RegExp(`(?<=^|${DELIMITER})rand\\s*\\(`, 'gi'), 'func({~rand},')
        .replace(word('rand\\s+(\\d+)'), 'func({~rand},$1)')
        .replace(word('rnd(\\s*\\(\\s*\\))?'), 'func({~rand},1,1000)')
        .replace(word('msecscount(\\s*\\(\\s*\\))?'), 'func({~clock})')
        .replace(word('addqst'), 'inclib').replace(word('killqst'), 'freelib');
}

const repeatable = locations => [...locations.map(({name, description, code, actions}) => ({
    name, description: withoutChance(description), code: withoutChance(code),
    actions: actions.map(action => action.map(withoutChance)),
})), ...STAND_INS];

function linksOf({main, status}) {
    const links = `${main}${status}`.matchAll(/href\s*=\s*(?:"exec:([^"]*)"|'exec:([^']*)')/gi);
    return [...links].map(match => match[1] ?? match[2]);
}

// Each game that OPENQST has `opened` gets saves of its own, since the reference cannot go back to another.
function nextStep(random, screen, open, opened, saves) {
    const links = linksOf(screen), {actions, objects} = screen;
    const step = random.weighted([
        [actions.length ? 240 : 0, () => ({verb: 'choose', argument: 1 + random.below(actions.length)})],
        [links.length ? 160 : 0, () => ({verb: 'exec', argument: random.pick(links)})],
        [objects.length ? 60 : 0, () => ({verb: 'object', argument: 1 + random.below(objects.length)})],
        [12, () => ({verb: 'enter', argument: random.pick(ANSWERS)})],
        [30, () => ({verb: 'tick'})],
        [saves ? 12 : 0, () => ({verb: 'exec', argument: `${random.pick(['savegame', 'opengame'])} '${opened}${random.below(2)}'`})],
        [actions.length + links.length ? 1 : 6, () => open],
    ]);
    return {...step, answer: random.pick(ANSWERS), menu: random.below(60)};
}

async function walk(path, count, seed, folder) {
    const layout = LAYOUTS[seed % LAYOUTS.length];
    // Both engines read the changed copies, of the game and of the modules that it loads.
    const copy = written => {
        const name = written.replaceAll('\\', '/'), target = join(folder, name);
        const bytes = writeGame(repeatable(readGame(readFileSync(join(dirname(path), name)))), layout);
        mkdirSync(dirname(target), {recursive: true});
        writeFileSync(target, bytes);
        return bytes;
    };
    const open = {verb: 'open', argument: join(folder, basename(path)), game: copy(basename(path))};
    const saves = !readGame(readFileSync(path)).some(({code}) => TUPLE_KEY.test(code));
    const start = async () => Object.assign(await Reference.create(LONGEST_STEP_MILLISECONDS), {readModule: copy});
    const random = new Random(seed), steps = [], screens = [];
    let reference = await start(), hangs = 0;
    while (steps.length <= count) {
        steps.push(screens.at(-1)?.actions ? nextStep(random, screens.at(-1), open, reference.opened, saves) : open);
        try {
            screens.push(await reference.take(steps.at(-1)));
        } catch (error) {
            if (!isHang(error) || steps.length === 1)
                throw error;
            // The game is in an endless loop, which must use up our fuel. Both then start again.
            screens.push({error: 'no end'});
            reference = await start();
            hangs++;
        }
    }
    const ours = playOurs(steps);
    const at = screens.findIndex((screen, step) => screen.actions ? difference(screen, ours[step]) : !ours[step].error);
    const seen = new Set(screens.map(({main}) => main)).size, errors = screens.filter(({error}) => error).length;
    if (at < 0)
        console.log(`${basename(path)} (${layout.title}): ${count} steps agree, over ${seen} main texts, ` +
                    `${errors - hangs} errors and ${hangs} endless loops${saves ? '' : ', without saving'}`);
    else
        console.log(`${basename(path)} (${layout.title}): at step ${at} (${steps[at].verb} ${steps[at].argument}), ` +
                    describe(difference(screens[at], ours[at]), screens[at], ours[at]));
    return at < 0;
}

const [count, seed, ...paths] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'modvm-oracle-'));
let agree = paths.length > 0;
for (const path of paths)
    agree = await walk(path, Number(count), Number(seed), folder) && agree;
rmSync(folder, {recursive: true});
process.exit(agree ? 0 : 1);
