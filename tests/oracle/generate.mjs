// Random QSP games that always end and keep clear of the reference's known defects.
// Each loop pass and jump prints a dot in the status window, and stops when that is full.
import {Expressions, NUMBERS, TEXTS, quote} from './expressions.mjs';
import {Random} from './random.mjs';

const LABELS = ['top', 'Выход', 'x y'];
const HAS_FUEL = 'len($stattxt) < 60';
const DAMAGE = [')', '(', ',', ' + ', ':', ' else ', '[', ']', ' no ', '=', ' & ', '.5'];

class Statements extends Expressions {
    target(names, array) {
        const {random} = this;
        return random.chance(25) ? `${array}[${this.index(1)}]` : random.pick(names);
    }

    assignment() {
        const {random} = this;
        const number = () => this.target([...NUMBERS, 'result', 'result', 'args[1]'], 'list');
        const text = () => this.target([...TEXTS, '$result', '$args[0]'], '$words');
        return random.weighted([
            [10, () => `${number()} = ${this.number(2)}`],
            [5, () => `${number()} ${random.pick(['+=', '-=', '*='])} ${this.number(1)}`],
            [6, () => `${text()} = mid(${this.any(2)}, 1, 20)`],
            [3, () => `${text()} += ${random.pick(["'z'", '4', 'a', "'<<n>>'"])}`],
            [1, () => `set ${number()} = ${this.call(1)}`],
            [this.modern, () => `${number()}, ${text()} = ${this.number(1)}, ${this.textLeaf()}`],
            [this.modern, () => `a, b, %rest = ${random.several(1, 5, () => this.numberLeaf()).join(', ')}`],
            [this.modern, () => `%pair = ${this.tuple(1)} & *pl %pair & *pl %rest`],
        ]);
    }

    local() {
        const {random} = this;
        return random.weighted([
            [5, () => `local ${random.pick(NUMBERS)} = ${this.number(1)}`],
            [3, () => `local ${random.pick(TEXTS)} = ${this.textLeaf()}`],
            [2, () => `local ${random.pick([...NUMBERS, ...TEXTS, 'list', 'args', 'result'])}`],
            [1, () => `local a, $t = ${this.number(1)}, ${this.textLeaf()}`],
        ]);
    }

    arrayStatement() {
        const {random} = this;
        const name = () => this.arrayName(), small = () => random.below(4) - 1;
        return random.weighted([
            [1, () => `killvar ${name()}`],
            [2, () => `killvar ${name()}, ${this.modern && random.chance(40) ? this.textLeaf() : small()}`],
            [2, () => `copyarr ${name()}, ${name()}${random.pick(['', `, ${small()}`, `, 1, ${small()}`])}`],
            [this.modern, () => `setvar ${name()}, ${this.numberLeaf()}, ${random.below(3)}`],
            [this.modern, () => `unpackarr 'list', [3, a, 1, b], ${small()} & sortarr 'list', ${small()}`],
            [this.modern, () => `scanstr '$words', ${this.text(1)}, '\\w'`],
        ]);
    }

    dynamic(depth) {
        const inner = new Statements(this.random, this.callees, this.modern, !this.computed);
        const code = `{${inner.routine(depth - 1, 2).join('\n')}}`;
        return `dynamic ${this.computed && this.random.chance(50) ? "'' + " : ''}${code}${this.arguments(1)}`;
    }

    // One text with other values written into it each time.
    template(depth) {
        const inner = new Statements(this.random, this.callees, this.modern, !this.computed);
        const code = inner.routine(depth - 1, 2).join('\n');
        // Each '<' ends a piece, so that no <<expression>> is filled in before the text runs.
        const pieces = code.split(/(?<=[ (\[])[0-4](?=[ )\],])/).map(piece => piece.split(/(?<=<)/).map(part => quote(part)).join(' + '));
        if (pieces.length > 6 || code.split('<').length > 20)
            return this.dynamic(depth);
        return Array.from({length: 6}, (_, value) => `dynamic ${pieces.join(` + '${value}' + `)}`).join(' & ');
    }

    simple(depth) {
        const {random} = this;
        const calls = this.callees.length ? 1 : 0, word = () => quote(random.pick(['a', 'A', 'кот']));
        return random.weighted([
            [56, () => `${random.pick(['*pl', '*pl', '*p', '*nl'])} ${this.any(2)}`],
            [60, () => this.assignment()],
            [24 * this.modern, () => this.local()],
            [12, () => this.arrayStatement()],
            [14 * calls, () => `gs ${this.callee()}${this.arguments(2)}`],
            [4 * calls, () => this.call(2)],
            [calls, () => `${random.pick(['xgt', 'xgoto'])} ${this.callee()}${this.arguments(1)}`],
            [depth > 0 ? 6 : 0, () => this.dynamic(depth)],
            [depth > 0 ? 5 : 0, () => this.template(depth)],
            [4, () => `${random.pick(['addobj', 'addobj', 'delobj', 'delact'])} ${word()}`],
            [1, () => 'exit'],
        ]);
    }

    loopHeader() {
        const counter = this.random.pick(['i', 'i', 'n']), local = this.random.pick(['local ', 'local ', '']);
        return `loop ${local}${counter} = 0 while ${counter} < 3 and ${HAS_FUEL} step p '.' & ${counter} += 1:`;
    }

    line(depth) {
        const {random} = this;
        const some = () => random.several(1, 2, () => this.simple(depth)).join(' & ');
        const label = () => {
            const name = quote(random.pick(this.labels));
            return random.chance(15) ? `ucase(${name})` : name;
        };
        return random.weighted([
            [30, some],
            [4, () => `if ${this.condition(1)}: ${some()}`],
            [3, () => `if ${this.condition(1)}: ${some()} else ${some()}`],
            [1, () => `if ${this.condition(0)}: ${some()} elseif ${this.condition(0)}: ${some()} else ${some()}`],
            [2 * this.modern, () => `${this.loopHeader()} ${some()}`],
            [this.labels.length ? 5 : 0, () => `if ${HAS_FUEL} and (${this.condition(0)}): p '.' & jump ${label()}`],
            [1, () => `act ${this.textLeaf()}: ${some()}`],
            [1, () => `${some()} & ! a comment, 'quoted'`],
        ]);
    }

    branches(depth) {
        const {random} = this;
        const body = () => this.block(depth - 1, 3);
        const branch = head => random.chance(15) ? [`${head} ${this.simple(0)}`] : [head, ...body()];
        return [
            `if ${this.condition(1)}:`, ...body(),
            ...random.several(0, 2, () => branch(`elseif ${this.condition(1)}:`)).flat(),
            ...random.several(0, 1, () => branch('else')).flat(), 'end',
        ];
    }

    block(depth, most) {
        const {random} = this;
        const nested = depth > 0 ? 1 : 0;
        return random.several(1, most, () => random.weighted([
            [24, () => [this.line(depth)]],
            [4 * nested, () => this.branches(depth)],
            [2 * nested * this.modern, () => [this.loopHeader(), ...this.block(depth - 1, 3), 'end']],
            [nested, () => [`act ${this.textLeaf()}:`, ...this.block(depth - 1, 2), 'end']],
            [this.labels.length && this.tangled ? 3 : 0, () => [`:${random.pick(this.labels)}`]],
        ])).flat();
    }

    routine(depth, most) {
        const {random} = this;
        this.labels = random.chance(35) ? LABELS.slice(random.below(3)) : [];
        this.tangled = random.chance(50);
        return [...this.labels.flatMap(label => [...this.block(depth, most / 2 | 0), `:${label}`]),
                ...this.block(depth, most)];
    }
}

// Spoils one line that has no bearing on whether the game ends.
function damage(random, lines) {
    const at = random.below(lines.length), line = lines[at];
    if (/^\*(pl|p|nl) |^end$/.test(line) && !/[{}]|stattxt/.test(line)) {
        const cut = random.below(line.length);
        lines[at] = line.slice(0, cut) + random.pick(DAMAGE) + line.slice(cut);
    }
}

// The game of a seed, as a list of {name, lines}.
export function generate(seed, legacy = false) {
    const random = new Random(seed);
    const names = ['start', 'f1', 'f2', 'Ф3'], plain = random.chance(60);
    const game = names.map((name, at) => {
        const statements = new Statements(random, names.slice(at + 1), legacy ? 0 : 1, plain);
        const lines = statements.routine(2, at ? 4 : 8);
        if (random.chance(15))
            damage(random, lines);
        return {name, lines};
    });
    if (random.chance(20))
        game[0].lines.unshift(`$${random.pick(['onobjadd', 'onobjdel', 'onnewloc'])} = 'handler'`);
    game[0].lines.push("*pl '<<a>> <<b>> <<n>> <<$s>> <<$t>> <<arrsize(''list'')>>' + $curacts");
    game.push({name: 'handler', lines: ["*pl 'event <<$args[0]>> <<a>> <<$s>>' & n += 1"]});
    return game.map(({name, lines}) => ({name, lines: lines.join('\n').split('\n')}));
}

export const toText = game => game.map(({name, lines}) => `# ${name}\n${lines.join('\n')}\n---\n`).join('');
