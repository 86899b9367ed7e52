/** The only source of chance in a schedule (mulberry32). */
export class Dice {
  constructor(private state) {}

  bits() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (mixed ^ (mixed >>> 14)) >>> 0;
  }

  chance(probability) {
    return this.bits() < probability * 2 ** 32;
  }

  between(least, most) {
    return least + (this.bits() % (most - least + 1));
  }

  /** As likely to be tens as thousands, since races hide at every scale. */
  spread(least, most) {
    return Math.round(least * (most / least) ** (this.bits() / 2 ** 32));
  }

  pick(choices) {
    return choices[this.bits() % choices.length];
  }

  weighted(weights) {
    const entries = Object.entries(weights);
    let left = this.bits() % entries.reduce((total, [, weight]) => total + weight, 0);
    return entries.find(([, weight]) => (left -= weight) < 0)[0];
  }
}
