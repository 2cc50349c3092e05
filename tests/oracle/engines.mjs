// The two sides of the test. Both take steps and give screens, as player.c describes.
import {spawnSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {join} from 'node:path';
import {Script, createContext} from 'node:vm';

const require = createRequire(join(process.env.ORACLE_PACKAGES, 'index.js'));
const {initQspEngine} = require('@qsp/wasm-engine');
const wasm = readFileSync(require.resolve('@qsp/wasm-engine/qsp-engine.wasm'));
const toArrayBuffer = bytes => bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length);

// Only a script of its own can be stopped in the middle of WebAssembly.
const [RUN_WORK, WORK] = [new Script('work()'), createContext({})];
const HANG = 'ERR_SCRIPT_EXECUTION_TIMEOUT';
export const isHang = error => error.code === HANG;

export class Reference {
    // With a `timeout` in milliseconds, a longer step throws, and the engine is then of no more use.
    static async create(timeout) {
        return new Reference(await initQspEngine(toArrayBuffer(wasm)), timeout);
    }

    constructor(api, timeout) {
        Object.assign(this, {api, timeout, saves: new Map()});
        // The engine stops at each question, and must be answered after its handler has returned.
        const later = (event, reply) => api.on(event, (...values) => this.reply = () => reply(...values));
        for (const event of ['msg', 'wait', 'close_file', 'play_file'])
            later(event, (...values) => values.at(-1)());
        later('open_game', (path, isNew, done) => {
            api.openGame(toArrayBuffer(this.readModule(path)), isNew);
            this.opened = isNew ? path : this.opened;
            done();
        });
        later('save_game', (name, done) => {
            const save = api.saveGame();
            if (save)
                this.saves.set(name, save);
            done();
        });
        // Loading asks questions of its own, which cannot be done within another, so it waits for the step's end.
        later('load_save', (name, done) => {
            this.loading ??= this.saves.get(name);
            done();
        });
        later('input', (_, answer) => answer(this.step.answer ?? ''));
        later('menu', (items, select) => select((this.step.menu ?? 0) % items.length));
        later('version', (_, answer) => answer(api.version()));
        api.on('is_play', (_, answer) => answer(false)); // at once, since saving asks it
        api.on('error', error => this.error ??= error);
        api.on('main_changed', text => this.main = text);
        api.on('stats_changed', text => this.status = text);
        api.on('actions_changed', items => this.actions = items.map(item => item.name));
        api.on('objects_changed', items => this.objects = items.map(item => item.title));
    }

    run(work) {
        if (!this.timeout)
            return work();
        // A loop that asks a question on each pass is as endless as any other.
        if (Date.now() > this.began + this.timeout)
            throw Object.assign(new Error('the step has no end'), {code: HANG});
        WORK.work = work;
        RUN_WORK.runInContext(WORK, {timeout: this.timeout});
    }

    async settle(begin) {
        this.run(begin);
        for (await null; this.reply; await null) {
            const {reply} = this;
            this.reply = null;
            this.run(reply);
        }
    }

    async perform({verb, argument, game}) {
        const {api} = this;
        if (verb === 'open') {
            this.saves.clear();
            this.opened = '';
            api.openGame(toArrayBuffer(game), true);
        }
        if (verb === 'choose')
            await this.settle(() => api.selectAction(argument - 1));
        const moves = {
            open: () => api.restartGame(),
            choose: () => this.error || api.execSelectedAction(),
            object: () => api.selectObject(argument - 1),
            exec: () => api.execCode(argument),
            enter: () => api.updateUserInput(argument),
            tick: () => api.execCounter(),
        };
        await this.settle(moves[verb]);
        for (let save; (save = this.loading);) {
            this.loading = undefined;
            this.error = null;
            await this.settle(() => api.loadSave(save));
        }
    }

    async take(step) {
        this.step = step;
        this.began = Date.now();
        this.error = null;
        await this.perform(step);
        const {error} = this;
        // After an error the engine reports no changes until it is told to.
        await this.settle(() => this.api.execCode('refint'));
        return {main: this.main, status: this.status, actions: this.actions, objects: this.objects, error};
    }
}

// Our screens for the same steps.
export function playOurs(steps, settings = []) {
    const input = steps.map(({game, ...step}) => JSON.stringify({...step, argument: `${step.argument ?? ''}`})).join('\n');
    const run = spawnSync(process.env.ORACLE_PLAYER, settings, {input, maxBuffer: 1 << 29, encoding: 'utf8'});
    if (run.status !== 0)
        throw new Error(`our player ended with ${run.status ?? run.signal}: ${run.stderr}`);
    return run.stdout.trimEnd().split('\n').map(line => JSON.parse(line));
}

// The first part of the screen that differs, or undefined.
export function difference(expected, actual) {
    if (Boolean(expected.error) !== Boolean(actual.error))
        return 'error';
    return ['main', 'status', 'actions', 'objects'].find(
        part => JSON.stringify(expected[part]) !== JSON.stringify(actual[part]));
}

export function describe(part, expected, actual) {
    const [theirs, ours] = [expected, actual].map(screen => JSON.stringify(screen[part]));
    let same = 0;
    while (same < theirs.length && theirs[same] === ours[same])
        same++;
    const excerpt = text => part === 'error' ? text : text.substr(Math.max(0, same - 40), 120);
    return `${part} differs\n  reference: ${excerpt(theirs)}\n  ours:      ${excerpt(ours)}`;
}
