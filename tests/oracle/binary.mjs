// Binary games as lists of {name, description, code, actions: [[image, name, code]]}.
const shift = (text, by) => text.replace(/[^]/g, unit => String.fromCharCode(unit.charCodeAt(0) + by));

// Takes the new layout in UCS-2.
export function readGame(bytes) {
    const fields = bytes.toString('utf16le').split('\r\n').slice(3).reverse();
    const next = () => shift(fields.pop(), 5);
    const several = make => Array.from({length: Number(next())}, make);
    return several(() => ({
        name: next(), description: next(), code: next(), actions: several(() => [next(), next(), next()]),
    }));
}

const CP1251 = new TextDecoder('windows-1251').decode(Uint8Array.from({length: 256}, (_, byte) => byte));
const toCp1251 = text => text.replace(/[^\0-\x7f]/g, unit => CP1251.includes(unit) ? String.fromCharCode(CP1251.indexOf(unit)) : '?');
const OLD_ACTIONS = 20, OLD_BLANK_FIELDS = 27;

export const LAYOUTS = [
    {title: 'new UCS-2'}, {title: 'new CP1251', narrow: true},
    {title: 'old UCS-2', old: true}, {title: 'old CP1251', old: true, narrow: true},
];

// The old layout has no room for pictures of actions, and CP1251 has '?' for the letters that it lacks.
export function writeGame(locations, {old, narrow} = LAYOUTS[0]) {
    const coded = field => shift(narrow ? toCp1251(`${field}`) : `${field}`, -5);
    const oldActions = actions => Array.from({length: OLD_ACTIONS}, (_, at) => actions[at]?.slice(1) ?? ['', '']);
    const header = old ? [locations.length, coded('No'), 'test', ...Array(OLD_BLANK_FIELDS).fill('')]
                       : ['QSPGAME', 'test', coded('No'), coded(locations.length)];
    const fields = locations.flatMap(({name, description = '', code, actions = []}) =>
        [name, description, code, ...(old ? oldActions(actions) : [actions.length, ...actions]).flat()]);
    return Buffer.from([...header, ...fields.map(coded), ''].join('\r\n'), narrow ? 'latin1' : 'utf16le');
}
