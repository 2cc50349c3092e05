// Random QSP expressions. Most are well typed, so that programs run some way before they fail.
export const NUMBERS = ['a', 'b', 'n', 'Счёт'];
export const TEXTS = ['$s', '$t', '$b'];
export const ARRAYS = ['list', '$words', 'a', '$s', 'args', '$args'];
const WORDS = ['', 'a', 'B', 'ab', '7', ' 12 ', '-3', 'кот', 'Ёж', 'a,b;c', 'x y', '0', "it's"];
const PATTERNS = ['\\d+', '[a-z]', '(\\w)(\\w)?', '.*', 'к.т', '^a|b$', '\\s', '(?i)ёж'];

export const quote = (text, mark = "'") => mark + text.replaceAll(mark, mark + mark) + mark;

export class Expressions {
    // `callees` are the locations that this code may call; `modern` is the share of 5.9 syntax.
    constructor(random, callees, modern, plain) {
        Object.assign(this, {random, callees, modern});
        // Plain code names nothing at run time, which lets the compiler keep it in registers.
        this.computed = plain ? 0 : 1;
    }

    index(depth) {
        const {random} = this;
        return random.weighted([
            [5, () => `${random.below(4)}`],
            [3, () => `(${this.number(depth - 1)}) mod 5`],
            [3, () => quote(random.pick(WORDS))],
            [2, () => this.text(depth - 1)],
            [this.modern, () => `${this.number(depth - 1)}, ${quote(random.pick(WORDS))}`],
            [2 * this.modern, () => `${random.pick(NUMBERS)} mod 3, ${random.pick([...NUMBERS, ...TEXTS])}`],
            [2, () => `'<<${random.pick(NUMBERS)} mod 3>>k<<${random.pick([...NUMBERS, ...TEXTS])}>>'`],
            [1, () => ''],
        ]);
    }

    arrayName() {
        const name = this.random.pick(this.computed ? ARRAYS : ARRAYS.slice(0, 2));
        return this.computed && this.random.chance(15) ? `'' + ${quote(name)}` : quote(name);
    }

    callee() {
        const name = quote(this.random.pick(this.callees));
        return this.computed && this.random.chance(15) ? `$lcase(${name})` : name;
    }

    arguments(depth) {
        return this.random.several(0, 3, () => ', ' + this.any(depth - 1)).join('');
    }

    call(depth) {
        if (!this.callees.length)
            return '1';
        if (this.modern && this.random.chance(40))
            return `@${this.random.pick(this.callees)}(${this.arguments(depth).slice(2)})`;
        return `func(${this.callee()}${this.arguments(depth)})`;
    }

    numberLeaf() {
        const {random} = this;
        return random.weighted([
            [8, () => `${random.below(12)}`],
            [1, () => random.pick(['65537', '2147483647', '-1', '1000003', '007'])],
            [9, () => random.pick(NUMBERS)],
            [3, () => `args[${random.below(3)}]`],
            [1, () => random.pick(['i', 'result', 'args', 'countobj', "arrsize('args')"])],
        ]);
    }

    number(depth) {
        const {random} = this;
        if (depth <= 0)
            return this.numberLeaf();
        const number = () => this.number(depth - 1), text = () => this.text(depth - 1);
        const search = (name, first, second) => random.chance(60) ? `${name}(${first}, ${second})`
            : this.modern ? `${name}(${first}, ${second}, ${random.below(4)})`
                          : `${name}(${random.below(4)}, ${first}, ${second})`;
        return random.weighted([
            [20, () => this.numberLeaf()],
            [20, () => `${number()} ${random.pick(['+', '-', '*'])} ${number()}`],
            [5, () => `(${number()}) ${random.pick(['/', 'mod'])} ${1 + random.below(7)}`],
            [5, () => `(${this.condition(depth - 1)})`],
            [2, () => `-(${number()})`],
            [6, () => `${random.pick(['list', 'a'])}[${this.index(depth)}]`],
            [5, () => `${random.pick(['len', 'val', 'isnum'])}(${this.any(depth - 1)})`],
            [3, () => `${random.pick(['min', 'max'])}(${number()}, ${number()})`],
            [2, () => `iif(${this.condition(depth - 1)}, ${number()}, ${number()})`],
            [2, () => search('instr', text(), text())],
            [2, () => `arrsize(${this.arrayName()})`],
            [2, () => search('arrpos', this.arrayName(), number())],
            [1, () => search('arrcomp', this.arrayName(), quote(random.pick(PATTERNS)))],
            [1, () => `${random.pick(['strpos', 'strcomp'])}(${text()}, '${random.pick(PATTERNS)}')`],
            [1, () => `(${random.pick(['obj', 'loc'])} ${quote(random.pick(['a', 'F1', 'кот']))})`],
            [1, () => `rgb(${number()}, ${number()}, 9)`],
            [4, () => `val(${this.call(depth)})`],
        ]);
    }

    textLeaf() {
        const {random} = this;
        return random.weighted([
            [6, () => quote(random.pick(WORDS), random.pick(['"', "'"]))],
            [6, () => random.pick(TEXTS)],
            [2, () => `$args[${random.below(3)}]`],
            [1, () => random.pick(['$curloc', '$result', '{ <<a>> {b} }', '$getobj(1)'])],
        ]);
    }

    text(depth) {
        const {random} = this;
        if (depth <= 0)
            return this.textLeaf();
        const number = () => this.number(depth - 1), text = () => this.text(depth - 1);
        return random.weighted([
            [12, () => this.textLeaf()],
            [6, () => `${text()} + ${text()}`],
            [4, () => `(${text()} & ${number()})`],
            [6, () => quote(`<<(${this.any(depth - 1)})>>_<<(${number()})>>`, random.pick(['"', "'"]))],
            [4, () => `${random.pick(['$words', '$s'])}[${this.index(depth)}]`],
            [4, () => `${random.pick(['$str', 'ucase', '$lcase', 'trim'])}(${this.any(depth - 1)})`],
            [3, () => `mid(${text()}, ${number()}${random.chance(50) ? ', ' + number() : ''})`],
            [2, () => `replace(${text()}, ${this.textLeaf()}, ${quote(random.pick(WORDS))})`],
            [1, () => `strfind(${text()}, '${random.pick(PATTERNS)}', ${random.below(3)})`],
            [2, () => `$iif(${this.condition(depth - 1)}, ${text()}, ${text()})`],
            [this.modern, () => `arrtype(${this.arrayName()}, ${this.numberLeaf()})`],
        ]);
    }

    tuple(depth) {
        const {random} = this;
        const literal = () => `[${random.several(0, 3, () => this.any(depth - 1)).join(', ')}]`;
        return random.weighted([
            [6, literal],
            [2, () => `(${literal()} & ${this.any(depth - 1)})`],
            [2, () => `([${this.number(depth - 1)}, 2] ${random.pick([...'+-*'])} ${this.numberLeaf()})`],
            [1, () => `arrpack('list', ${random.below(3)}, ${random.below(4)})`],
        ]);
    }

    condition(depth) {
        const {random} = this;
        const relation = () => random.pick(['=', '=', '<>', '!', '<', '>', '<=', '>=', '=<', '=>']);
        const compare = make => `${make.call(this, depth)} ${relation()} ${make.call(this, depth)}`;
        const inner = () => this.condition(depth - 1), nested = depth > 0 ? 2 : 0;
        return random.weighted([
            [8, () => compare(this.number)],
            [3, () => compare(this.text)],
            [2, () => compare(this.any)],
            [2, () => this.modern ? this.any(depth) : this.number(depth)],
            [nested, () => `${inner()} ${random.pick(['and', 'or'])} ${inner()}`],
            [nested, () => `no (${inner()})`],
        ]);
    }

    any(depth) {
        const {random} = this;
        const any = () => this.any(depth - 1), nested = depth > 0 ? 1 : 0;
        return random.weighted([
            [14, () => this.number(depth)],
            [12, () => this.text(depth)],
            [3 * nested, () => `(${any()} + ${any()})`],
            [4 * nested, () => this.call(depth)],
            [nested, () => `iif(${this.condition(0)}, ${any()}, ${any()})`],
            [nested, () => `${random.pick(['min', 'max'])}(${any()}, ${any()})`],
            [nested, () => `${random.pick(['min', 'max'])}(${this.arrayName()})`],
            [nested, () => `dyneval(${quote('$result = $args[0] + ' + this.textLeaf())}, ${any()})`],
            [2 * nested * this.modern, () => this.tuple(depth)],
            [nested * this.modern, () => `arritem(${this.arrayName()}, ${this.numberLeaf()})`],
        ]);
    }
}
