// A small seeded generator, so that a failing seed can be run again.
export class Random {
    constructor(seed) {
        this.state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
    }

    below(count) {
        this.state = (this.state + 0x6d2b79f5) >>> 0;
        let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
        mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
        return ((mixed ^ (mixed >>> 16)) >>> 0) % count;
    }

    chance(percent) {
        return this.below(1000) < percent * 10;
    }

    pick(items) {
        return items[this.below(items.length)];
    }

    // Calls one maker out of [weight, maker] pairs.
    weighted(choices) {
        let rest = this.below(choices.reduce((sum, [weight]) => sum + weight, 0));
        return choices.find(([weight]) => (rest -= weight) < 0)[1]();
    }

    several(least, most, make) {
        return Array.from({length: least + this.below(most - least + 1)}, make);
    }
}
