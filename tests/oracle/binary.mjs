// Binary games in the new UCS-2 layout, as lists of {name, description, code, actions: [[image, name, code]]}.
const shift = (text, by) => text.replace(/[^]/g, unit => String.fromCharCode(unit.charCodeAt(0) + by));

export function readGame(bytes) {
    const fields = bytes.toString('utf16le').split('\r\n').slice(3).reverse();
    const next = () => shift(fields.pop(), 5);
    const several = make => Array.from({length: Number(next())}, make);
    return several(() => ({
        name: next(), description: next(), code: next(), actions: several(() => [next(), next(), next()]),
    }));
}

export function writeGame(locations) {
    const coded = ['No', `${locations.length}`, ...locations.flatMap(
        ({name, description = '', code, actions = []}) => [name, description, code, `${actions.length}`, ...actions.flat()])];
    return Buffer.from(['QSPGAME', 'test', ...coded.map(field => shift(field, -5)), ''].join('\r\n'), 'utf16le');
}
